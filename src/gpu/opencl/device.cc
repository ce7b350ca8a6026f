#include "gpu/opencl/device.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "gpu/opencl/api.h"
#include "gpu/opencl/disarm.h"

namespace twite::gpu::opencl {
namespace {

// An OpenCL object as one of the device's resources.
template <class Base, class Handle>
struct Owned : Base {
  Owned(Handle handle, cl_int (*release)(Handle)) : handle(handle), release(release) {}
  ~Owned() override {
    if (handle != nullptr && !drivers_are_inherited()) release(handle);
  }

  Handle handle;
  cl_int (*release)(Handle);
};

using ClBuffer = Owned<Buffer, cl_mem>;
using ClProgram = Owned<Program, cl_program>;

struct ClLaunch final : Owned<Launch, cl_kernel> {
  using Owned::Owned;

  size_t group_size = 1;
  size_t threads = 1;
};

cl_mem memory_of(const Buffer& buffer) { return static_cast<const ClBuffer&>(buffer).handle; }
cl_program handle_of(const Program& program) {
  return static_cast<const ClProgram&>(program).handle;
}

// `query(capacity, text, &size)` is one of OpenCL's functions that give information.
template <class Query>
std::string text_from(Query query) {
  size_t size = 0;
  if (query(0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  query(size, text.data(), nullptr);
  text.resize(std::strlen(text.c_str()));
  return text;
}

DeviceInfo describe(const Api& cl, cl_device_id device) {
  const auto text = [&](cl_device_info name) {
    return text_from([&](size_t capacity, void* to, size_t* size) {
      return cl.clGetDeviceInfo(device, name, capacity, to, size);
    });
  };
  const auto number = [&](cl_device_info name, auto value) {
    cl.clGetDeviceInfo(device, name, sizeof value, &value, nullptr);
    return static_cast<int64_t>(value);
  };
  const bool is_cpu = (number(CL_DEVICE_TYPE, cl_device_type{}) & CL_DEVICE_TYPE_CPU) != 0;
  return {
      .backend = GpuBackend::kOpenCl,
      .name = text(CL_DEVICE_NAME),
      .driver = text(CL_DEVICE_VERSION) + " " + text(CL_DRIVER_VERSION),
      .has_half_arithmetic = text(CL_DEVICE_EXTENSIONS).find("cl_khr_fp16") != std::string::npos,
      .max_buffer_bytes = number(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{}),
      .max_group_size = static_cast<int>(number(CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t{})),
      .parallelism = number(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{}) * (is_cpu ? 32 : 256),
      .is_software = is_cpu || names_software_renderer(text(CL_DEVICE_NAME)),
  };
}

Result<cl_device_id> choose_device(const Api& cl) {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  if (cl.clGetPlatformIDs(platforms.size(), platforms.data(), &count) != CL_SUCCESS) count = 0;
  cl_device_id software = nullptr;
  for (const cl_device_type type : {cl_device_type{CL_DEVICE_TYPE_GPU}, {CL_DEVICE_TYPE_ALL}}) {
    for (size_t i = 0; i < std::min<size_t>(count, platforms.size()); ++i) {
      std::array<cl_device_id, 16> devices{};
      cl.clGetDeviceIDs(platforms[i], type, devices.size(), devices.data(), nullptr);
      for (cl_device_id device : devices) {
        if (device == nullptr) break;
        if (!describe(cl, device).is_software) return device;
        if (software == nullptr) software = device;
      }
    }
  }
  TWITE_REQUIRE_OR(software != nullptr, system_failure("no driver offers a device"));
  return software;
}

class ClDevice final : public Device {
 public:
  ClDevice(const Api& cl, cl_device_id device)
      : Device(describe(cl, device)),
        cl_(cl),
        device_(device),
        context_(nullptr, cl.clReleaseContext),
        queue_(nullptr, cl.clReleaseCommandQueue) {}

  Status open() {
    cl_int code = CL_SUCCESS;
    context_.handle = cl_.clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &code);
    TWITE_TRY(check(code, "create a context"));
    queue_.handle = cl_.clCreateCommandQueue(context_.handle, device_, 0, &code);
    return check(code, "create a queue");
  }

  Result<std::unique_ptr<Program>> compile(const std::string& source) override {
    const char* text = source.c_str();
    cl_int code = CL_SUCCESS;
    cl_program program = cl_.clCreateProgramWithSource(context_.handle, 1, &text, nullptr, &code);
    TWITE_TRY(check(code, "create a program"));
    return build(program);
  }

  std::string binary_of(const Program& program) override {
    const auto query = [&](cl_program_info name, auto* to) {
      return cl_.clGetProgramInfo(handle_of(program), name, sizeof *to, to, nullptr) == CL_SUCCESS;
    };
    size_t size = 0;
    if (!query(CL_PROGRAM_BINARY_SIZES, &size)) return "";
    std::string binary(size, '\0');
    char* data = binary.data();
    return query(CL_PROGRAM_BINARIES, &data) ? binary : "";
  }

  Result<std::unique_ptr<Program>> load(std::string_view binary) override {
    const auto* data = reinterpret_cast<const unsigned char*>(binary.data());
    const size_t size = binary.size();
    cl_int code = CL_SUCCESS;
    cl_program program =
        cl_.clCreateProgramWithBinary(context_.handle, 1, &device_, &size, &data, nullptr, &code);
    TWITE_TRY(check(code, "load a program"));
    return build(program);
  }

  Result<std::unique_ptr<Launch>> bind(const Program& program,
                                       const LaunchArguments& arguments) override {
    cl_int code = CL_SUCCESS;
    auto launch = std::make_unique<ClLaunch>(cl_.clCreateKernel(handle_of(program), "run", &code),
                                             cl_.clReleaseKernel);
    TWITE_TRY(check(code, "create a kernel"));
    // A kernel that needs many registers allows smaller groups than the device does.
    size_t largest_group = 0;
    code = cl_.clGetKernelWorkGroupInfo(launch->handle, device_, CL_KERNEL_WORK_GROUP_SIZE,
                                        sizeof largest_group, &largest_group, nullptr);
    TWITE_TRY(check(code, "ask for a kernel's limits"));
    TWITE_SUPPORT_ONLY(std::cmp_less_equal(arguments.group_size, largest_group),
                       "it runs in groups of up to {} threads, not {}", largest_group,
                       arguments.group_size);
    cl_uint position = 0;
    const auto pass = [&](const void* data, size_t bytes) {
      return check(cl_.clSetKernelArg(launch->handle, position++, bytes, data), "pass an argument");
    };
    for (const Buffer* buffer : arguments.buffers) {
      cl_mem memory = memory_of(*buffer);
      TWITE_TRY(pass(&memory, sizeof(cl_mem)));
    }
    TWITE_TRY(pass(arguments.parameters.data(), arguments.parameters.size_bytes()));
    launch->group_size = arguments.group_size;
    launch->threads = arguments.groups * arguments.group_size;
    return std::unique_ptr<Launch>(std::move(launch));
  }

  void write(Buffer& to, const void* from, size_t bytes) override {
    note(cl_.clEnqueueWriteBuffer(queue_.handle, memory_of(to), CL_FALSE, 0, bytes, from, 0,
                                  nullptr, nullptr));
  }

  void copy(Buffer& to, Buffer& from, size_t bytes) override {
    note(cl_.clEnqueueCopyBuffer(queue_.handle, memory_of(from), memory_of(to), 0, 0, bytes, 0,
                                 nullptr, nullptr));
  }

  void run(const Launch& launch) override {
    const auto& own = static_cast<const ClLaunch&>(launch);
    note(cl_.clEnqueueNDRangeKernel(queue_.handle, own.handle, 1, nullptr, &own.threads,
                                    &own.group_size, 0, nullptr, nullptr));
  }

  void read(void* to, Buffer& from, size_t bytes) override {
    note(cl_.clEnqueueReadBuffer(queue_.handle, memory_of(from), CL_FALSE, 0, bytes, to, 0, nullptr,
                                 nullptr));
  }

  Status finish() override {
    note(cl_.clFinish(queue_.handle));
    return check(std::exchange(first_error_, CL_SUCCESS), "run the queued work");
  }

 private:
  Result<std::unique_ptr<Buffer>> create_buffer(size_t bytes, bool is_constant) override {
    const cl_mem_flags flags = is_constant ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    cl_int code = CL_SUCCESS;
    std::unique_ptr<Buffer> buffer = std::make_unique<ClBuffer>(
        cl_.clCreateBuffer(context_.handle, flags, bytes, nullptr, &code), cl_.clReleaseMemObject);
    TWITE_TRY(check(code, "allocate a buffer"));
    return buffer;
  }

  Result<std::unique_ptr<Program>> build(cl_program handle) {
    std::unique_ptr<Program> program = std::make_unique<ClProgram>(handle, cl_.clReleaseProgram);
    const Status status =
        check(cl_.clBuildProgram(handle, 1, &device_, "", nullptr, nullptr), "build a program");
    if (status.ok()) return program;
    const std::string log = text_from([&](size_t capacity, void* to, size_t* size) {
      return cl_.clGetProgramBuildInfo(handle, device_, CL_PROGRAM_BUILD_LOG, capacity, to, size);
    });
    return Status::failure(status.kind(), "{}\n{}", {status.message(), log});
  }

  void note(cl_int code) {
    if (first_error_ == CL_SUCCESS) first_error_ = code;
  }

  Api cl_;
  cl_device_id device_;
  Owned<Resource, cl_context> context_;
  Owned<Resource, cl_command_queue> queue_;
  cl_int first_error_ = CL_SUCCESS;
};

}  // namespace

Result<std::unique_ptr<Device>> open_device() {
  disarm_pocl();
  TWITE_ASSIGN(const Api cl, Api::load());
  TWITE_ASSIGN(cl_device_id id, choose_device(cl));
  disarm_llvm();
  auto device = std::make_unique<ClDevice>(cl, id);
  TWITE_TRY(device->open());
  return std::unique_ptr<Device>(std::move(device));
}

}  // namespace twite::gpu::opencl
