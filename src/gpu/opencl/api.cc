#include "gpu/opencl/api.h"

namespace twite::gpu::opencl {

Result<Api> Api::load() {
  TWITE_ASSIGN(const SharedLibrary library, open_driver("libOpenCL.so.1"));
  Api api;
  FunctionLoader loader;
#define TWITE_LOAD(name) loader.load(api.name, #name, library.symbol(#name));
  TWITE_OPENCL_FUNCTIONS(TWITE_LOAD)
#undef TWITE_LOAD
  TWITE_TRY(loader.status());
  return api;
}

Status check(cl_int code, const char* action) {
  switch (code) {
    case CL_SUCCESS:
      return {};
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
      return exhausted("could not {}: the device is out of memory or resources", action);
    case CL_OUT_OF_HOST_MEMORY:
      return exhausted("could not {}: the host is out of memory", action);
    default:
      return system_failure("could not {}: OpenCL error {}", action, code);
  }
}

}  // namespace twite::gpu::opencl
