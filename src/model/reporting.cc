// Error reporters, and the log that the default one writes to.
#include <atomic>
#include <cstdio>

#include "base/platform/process.h"
#include "tensorflow/lite/minimal_logging.h"
#include "tensorflow/lite/stderr_reporter.h"

namespace tflite {
namespace {

std::atomic<LogSeverity> minimum_severity = TFLITE_LOG_INFO;

const char* label(LogSeverity severity) {
  switch (severity) {
    case TFLITE_LOG_VERBOSE:
      return "VERBOSE: ";
    case TFLITE_LOG_INFO:
      return "INFO: ";
    case TFLITE_LOG_WARNING:
      return "WARNING: ";
    default:
      return "ERROR: ";
  }
}

// A union's member is not destroyed, so the reporter also serves destructors that run at exit.
union ImmortalReporter {
  constexpr ImmortalReporter() : reporter() {}
  ~ImmortalReporter() {}  // NOLINT(modernize-use-equals-default): that would delete it.
  StderrReporter reporter;
};

}  // namespace

LogSeverity LoggerOptions::GetMinimumLogSeverity() { return minimum_severity; }

LogSeverity LoggerOptions::SetMinimumLogSeverity(LogSeverity new_severity) {
  return minimum_severity.exchange(new_severity);
}

void logging_internal::MinimalLogger::Log(LogSeverity severity, const char* format, ...) {
  va_list args;
  va_start(args, format);
  LogFormatted(severity, format, args);
  va_end(args);
}

void logging_internal::MinimalLogger::LogFormatted(LogSeverity severity, const char* format,
                                                   va_list args) {
  if (severity < minimum_severity) return;
  const twite::StderrLock lock;
  std::fputs(label(severity), stderr);
  std::vfprintf(stderr, format, args);
  std::fputc('\n', stderr);
}

int ErrorReporter::Report(const char* format, ...) {
  va_list args;
  va_start(args, format);
  const int result = Report(format, args);
  va_end(args);
  return result;
}

int ErrorReporter::ReportError(void* /*unused*/, const char* format, ...) {
  va_list args;
  va_start(args, format);
  const int result = Report(format, args);
  va_end(args);
  return result;
}

int StderrReporter::Report(const char* format, va_list args) {
  logging_internal::MinimalLogger::LogFormatted(TFLITE_LOG_ERROR, format, args);
  return 0;
}

ErrorReporter* DefaultErrorReporter() {
  static ImmortalReporter shared;
  return &shared.reporter;
}

}  // namespace tflite
