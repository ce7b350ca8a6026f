#include "gpu/opengl/device.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "base/checked.h"
#include "gpu/opengl/context.h"

namespace twite::gpu::opengl {
namespace {

// Every driver allows this many groups along each axis.
constexpr int64_t kMaxGroupsAcross = 65535;
// OpenGL does not tell the size of a GPU, so this stands for a middling one.
constexpr int64_t kAssumedParallelism = 4096;
constexpr const char* kNotCurrent = "the context cannot be made current on this thread";

DeviceInfo describe(const Context& gl) {
  const auto text = [&](GLenum name) {
    return format("{}", reinterpret_cast<const char*>(gl.glGetString(name)));
  };
  const auto number = [&](GLenum name) {
    GLint64 value = 0;
    gl.glGetInteger64v(name, &value);
    return value;
  };
  return {.backend = GpuBackend::kOpenGl,
          .name = text(GL_RENDERER),
          .driver = text(GL_VERSION),
          .max_buffer_bytes = number(GL_MAX_SHADER_STORAGE_BLOCK_SIZE),
          .max_group_size = static_cast<int>(number(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS)),
          .parallelism = kAssumedParallelism,
          .max_buffers = static_cast<int>(std::min(number(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
                                                   number(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS))),
          .is_software = names_software_renderer(text(GL_RENDERER))};
}

std::string log_of(GLuint object, PFNGLGETSHADERINFOLOGPROC get_log) {
  std::string log(4096, '\0');
  GLsizei length = 0;
  get_log(object, static_cast<GLsizei>(log.size()), &length, log.data());
  log.resize(length);
  return log;
}

class GlDevice final : public Device {
 public:
  GlDevice(const Context& gl, DeviceInfo info) : Device(std::move(info)), gl_(gl) {}

  Result<std::unique_ptr<Program>> compile(const std::string& source) override {
    TWITE_REQUIRE_OR(is_current_, system_failure(kNotCurrent));
    const GLuint shader = gl_.glCreateShader(GL_COMPUTE_SHADER);
    const char* text = source.c_str();
    gl_.glShaderSource(shader, 1, &text, nullptr);
    gl_.glCompileShader(shader);
    const std::string log = log_of(shader, gl_.glGetShaderInfoLog);
    auto program = std::make_unique<GlProgram>(*this);
    gl_.glAttachShader(program->name, shader);
    gl_.glDeleteShader(shader);  // It lasts as long as the program.
    gl_.glLinkProgram(program->name);
    return if_linked(std::move(program), log);
  }

  // The driver's number for its format comes first.
  std::string binary_of(const Program& program) override {
    const GLuint name = static_cast<const GlProgram&>(program).name;
    GLint size = 0;
    if (is_current_) gl_.glGetProgramiv(name, GL_PROGRAM_BINARY_LENGTH, &size);
    if (size <= 0) return "";
    GLenum format = 0;
    std::string binary(sizeof format + size, '\0');
    gl_.glGetProgramBinary(name, size, nullptr, &format, binary.data() + sizeof format);
    std::memcpy(binary.data(), &format, sizeof format);
    return check("read a program").ok() ? binary : "";
  }

  Result<std::unique_ptr<Program>> load(std::string_view binary) override {
    TWITE_REQUIRE_OR(is_current_, system_failure(kNotCurrent));
    GLenum format = 0;
    TWITE_REQUIRE(binary.size() > sizeof format, "the program is cut short");
    std::memcpy(&format, binary.data(), sizeof format);
    binary.remove_prefix(sizeof format);
    auto program = std::make_unique<GlProgram>(*this);
    gl_.glProgramBinary(program->name, format, binary.data(), static_cast<GLsizei>(binary.size()));
    return if_linked(std::move(program), "");
  }

  Result<std::unique_ptr<Launch>> bind(const Program& program,
                                       const LaunchArguments& arguments) override {
    auto launch = std::make_unique<GlLaunch>();
    launch->program = static_cast<const GlProgram&>(program).name;
    for (const Buffer* buffer : arguments.buffers) launch->buffers.push_back(name_of(*buffer));
    // A uniform block takes up whole vectors.
    std::vector<uint32_t> block(arguments.parameters.begin(), arguments.parameters.end());
    block.resize(round_up(static_cast<int64_t>(block.size()), 4));
    TWITE_ASSIGN(launch->parameters, allocate(block.size() * sizeof(uint32_t), block.data()));
    launch->groups_down = divide_up(arguments.groups, kMaxGroupsAcross);
    launch->groups_across = divide_up(arguments.groups, launch->groups_down);
    return std::unique_ptr<Launch>(std::move(launch));
  }

  void write(Buffer& to, const void* from, size_t bytes) override {
    if (!is_current_) return;
    gl_.glBindBuffer(GL_COPY_WRITE_BUFFER, name_of(to));
    gl_.glBufferSubData(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(bytes), from);
  }

  void copy(Buffer& to, Buffer& from, size_t bytes) override {
    if (!is_current_) return;
    gl_.glBindBuffer(GL_COPY_READ_BUFFER, name_of(from));
    gl_.glBindBuffer(GL_COPY_WRITE_BUFFER, name_of(to));
    gl_.glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0,
                            static_cast<GLsizeiptr>(bytes));
  }

  void run(const Launch& launch) override {
    if (!is_current_) return;
    const auto& own = static_cast<const GlLaunch&>(launch);
    gl_.glUseProgram(own.program);
    gl_.glBindBufferBase(GL_UNIFORM_BUFFER, 0, name_of(*own.parameters));
    for (GLuint i = 0; i < own.buffers.size(); ++i) {
      gl_.glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, own.buffers[i]);
    }
    gl_.glDispatchCompute(own.groups_across, own.groups_down, 1);
    gl_.glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
  }

  // A driver may move a buffer that is mapped into the host's memory for good, which would slow
  // every kernel that uses it. So a copy is mapped, after the one wait of `finish`.
  void read(void* to, Buffer& from, size_t bytes) override {
    if (!is_current_) return;
    if (reads_.size() == copies_.size()) copies_.push_back(std::make_unique<GlBuffer>(*this));
    GlBuffer& staged = *copies_[reads_.size()];
    if (staged.bytes < bytes) staged.resize(bytes, GL_STREAM_READ);
    copy(staged, from, bytes);
    reads_.push_back({to, staged.name, bytes});
  }

  Status finish() override {
    const std::vector<Read> reads = std::exchange(reads_, {});
    TWITE_REQUIRE_OR(is_current_, system_failure(kNotCurrent));
    gl_.glFinish();
    for (const Read& read : reads) {
      gl_.glBindBuffer(GL_COPY_READ_BUFFER, read.from);
      const void* data = gl_.glMapBufferRange(GL_COPY_READ_BUFFER, 0,
                                              static_cast<GLsizeiptr>(read.bytes), GL_MAP_READ_BIT);
      if (data == nullptr) break;
      std::memcpy(read.to, data, read.bytes);
      gl_.glUnmapBuffer(GL_COPY_READ_BUFFER);
    }
    return check("run the queued work");
  }

 private:
  struct GlBuffer final : Buffer {
    explicit GlBuffer(GlDevice& device) : device(device) { device.gl_.glGenBuffers(1, &name); }
    ~GlBuffer() override {
      if (drivers_are_inherited()) return;
      const std::lock_guard lock(device);
      if (device.is_current_) device.gl_.glDeleteBuffers(1, &name);
    }

    // It loses its contents. A failure leaves it empty, and shows in the next `check`.
    void resize(size_t wanted, GLenum usage) {
      const Context& gl = device.gl_;
      gl.glBindBuffer(GL_COPY_WRITE_BUFFER, name);
      gl.glBufferData(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(wanted), nullptr, usage);
      GLint size = 0;
      gl.glGetBufferParameteriv(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &size);
      bytes = size;
    }

    GlDevice& device;
    GLuint name = 0;
    size_t bytes = 0;
  };

  struct GlProgram final : Program {
    // One that was loaded may be stored again, for another model.
    explicit GlProgram(GlDevice& device) : device(device), name(device.gl_.glCreateProgram()) {
      device.gl_.glProgramParameteri(name, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    }
    ~GlProgram() override {
      if (drivers_are_inherited()) return;
      const std::lock_guard lock(device);
      if (device.is_current_) device.gl_.glDeleteProgram(name);
    }

    GlDevice& device;
    GLuint name;
  };

  struct GlLaunch final : Launch {
    GLuint program = 0;
    std::vector<GLuint> buffers;
    std::unique_ptr<Buffer> parameters;
    GLuint groups_across = 1;
    GLuint groups_down = 1;
  };

  struct Read {
    void* to;
    GLuint from;
    size_t bytes;
  };

  static GLuint name_of(const Buffer& buffer) { return static_cast<const GlBuffer&>(buffer).name; }

  // The context moves to whichever thread holds the lock.
  void enter() override { is_current_ = gl_.enter(); }
  void leave() override { gl_.leave(); }

  Result<std::unique_ptr<Buffer>> create_buffer(size_t bytes, bool is_constant) override {
    TWITE_REQUIRE_OR(is_current_, system_failure(kNotCurrent));
    auto buffer = std::make_unique<GlBuffer>(*this);
    buffer->resize(bytes, is_constant ? GL_STATIC_DRAW : GL_DYNAMIC_COPY);
    TWITE_TRY(check("allocate a buffer"));
    return std::unique_ptr<Buffer>(std::move(buffer));
  }

  Result<std::unique_ptr<Program>> if_linked(std::unique_ptr<GlProgram> program,
                                             const std::string& compiler_log) {
    GLint is_linked = GL_FALSE;
    gl_.glGetProgramiv(program->name, GL_LINK_STATUS, &is_linked);
    TWITE_TRY(check("build a program"));
    TWITE_REQUIRE_OR(is_linked, system_failure("could not build a program\n{}{}", compiler_log,
                                               log_of(program->name, gl_.glGetProgramInfoLog)));
    return std::unique_ptr<Program>(std::move(program));
  }

  // `action` completes "could not ...".
  Status check(const char* action) const {
    const GLenum code = gl_.glGetError();
    TWITE_REQUIRE_OR(code != GL_OUT_OF_MEMORY,
                     exhausted("could not {}: the device is out of memory", action));
    TWITE_REQUIRE_OR(code == GL_NO_ERROR,
                     system_failure("could not {}: OpenGL error {}", action, code));
    return {};
  }

  Context gl_;
  // Otherwise a call could reach a context of the application's.
  bool is_current_ = false;
  std::vector<Read> reads_;
  std::vector<std::unique_ptr<GlBuffer>> copies_;  // One for each read since the last `finish`.
};

}  // namespace

Result<std::unique_ptr<Device>> open_device() {
  TWITE_ASSIGN(Context gl, Context::open());
  const bool is_current = gl.enter();
  DeviceInfo info = is_current ? describe(gl) : DeviceInfo();
  gl.leave();
  TWITE_REQUIRE_OR(is_current, system_failure(kNotCurrent));
  return std::unique_ptr<Device>(std::make_unique<GlDevice>(gl, std::move(info)));
}

}  // namespace twite::gpu::opengl
