#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/status.h"
#include "ir/backend.h"
#include "twite/gpu_types.h"

namespace twite::gpu {

// The driver's objects, from which each back end derives its own. They may be destroyed on any
// thread, with or without the device's lock.
struct Resource {
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};
struct Buffer : Resource, ir::DeviceMemory {};
struct Program : Resource {};
// A program with its arguments, which must outlive it.
struct Launch : Resource {};

struct LaunchArguments {
  std::span<Buffer* const> buffers;
  std::span<const uint32_t> parameters;
  int group_size = 1;
  int64_t groups = 1;
};

struct DeviceInfo {
  GpuBackend backend = GpuBackend::kUnset;
  std::string name;
  std::string driver;  // It changes whenever compiled programs may.
  bool has_half_arithmetic = false;
  int64_t max_buffer_bytes = 0;
  int max_group_size = 1;
  // About how many threads keep the device busy.
  int64_t parallelism = 1;
  // For one kernel. OpenGL ES promises four, and OpenCL's 1,024 bytes of arguments hold far more.
  int max_buffers = 16;
  bool is_software = false;
};

// One context and one queue. All members but `info` need the lock, which is recursive.
class Device {
 public:
  // The process's device for a back end, which is a software one only if there is no other. Once
  // opened it stays, because drivers do not survive being torn down at exit.
  static Result<Device*> shared(GpuBackend backend);

  virtual ~Device() = default;

  const DeviceInfo& info() const { return info_; }

  void lock();
  void unlock();

  // Without `contents` it holds zeros, and kernels may write it.
  Result<std::unique_ptr<Buffer>> allocate(size_t bytes, const void* contents);

  // A source has one entry point.
  virtual Result<std::unique_ptr<Program>> compile(const std::string& source) = 0;
  // Empty if the driver offers none.
  virtual std::string binary_of(const Program& program) = 0;
  virtual Result<std::unique_ptr<Program>> load(std::string_view binary) = 0;
  // The programs that all interpreters share, by the digest of their source.
  std::unordered_map<std::string, std::unique_ptr<Program>>& programs() { return programs_; }

  // Fails if the program cannot run in groups of that size.
  virtual Result<std::unique_ptr<Launch>> bind(const Program& program,
                                               const LaunchArguments& arguments) = 0;

  // These four only queue their work, in order. Host memory is in use until `finish`.
  virtual void write(Buffer& to, const void* from, size_t bytes) = 0;
  virtual void copy(Buffer& to, Buffer& from, size_t bytes) = 0;
  virtual void run(const Launch& launch) = 0;
  virtual void read(void* to, Buffer& from, size_t bytes) = 0;
  // Waits for the queue, and gives the first failure since the last call.
  virtual Status finish() = 0;

 protected:
  explicit Device(DeviceInfo info) : info_(std::move(info)) {}

 private:
  virtual Result<std::unique_ptr<Buffer>> create_buffer(size_t bytes, bool is_constant) = 0;
  // Around the outermost lock.
  virtual void enter() {}
  virtual void leave() {}

  DeviceInfo info_;
  std::recursive_mutex mutex_;
  int depth_ = 0;
  std::unordered_map<std::string, std::unique_ptr<Program>> programs_;
};

// "OpenCL" or "OpenGL".
const char* name_of(GpuBackend backend);

}  // namespace twite::gpu
