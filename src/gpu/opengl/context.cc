#include "gpu/opengl/context.h"

#include <EGL/eglext.h>

#include <array>

namespace twite::gpu::opengl {

Result<Context> Context::open() {
  Context context;
  TWITE_TRY(context.load_functions());
  const EGLenum api = context.egl_.eglQueryAPI();
  context.egl_.eglBindAPI(EGL_OPENGL_ES_API);
  const bool is_created = context.create_on_any_display();
  context.egl_.eglBindAPI(api);
  TWITE_REQUIRE(is_created, "no driver offers an OpenGL ES 3.1 context without a surface");
  return context;
}

bool Context::enter() {
  previous_ = {egl_.eglQueryAPI(), egl_.eglGetCurrentDisplay(), egl_.eglGetCurrentSurface(EGL_DRAW),
               egl_.eglGetCurrentSurface(EGL_READ), egl_.eglGetCurrentContext()};
  egl_.eglBindAPI(EGL_OPENGL_ES_API);
  return egl_.eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE;
}

void Context::leave() {
  egl_.eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  egl_.eglBindAPI(previous_.api);
  if (previous_.context == EGL_NO_CONTEXT) return;
  egl_.eglMakeCurrent(previous_.display, previous_.draw, previous_.read, previous_.context);
}

Status Context::load_functions() {
  TWITE_ASSIGN(void* library, open_driver("libEGL.so.1"));
  FunctionLoader loader;
#define TWITE_LOAD(name) loader.load(egl_.name, #name, dlsym(library, #name));
  TWITE_EGL_FUNCTIONS(TWITE_LOAD)
#undef TWITE_LOAD
  TWITE_TRY(loader.status());
#define TWITE_LOAD(name) loader.load(name, #name, egl_.eglGetProcAddress(#name));
  TWITE_GL_FUNCTIONS(TWITE_LOAD)
#undef TWITE_LOAD
  return loader.status();
}

// Neither platform needs a window system. Drivers list their hardware before their software.
bool Context::create_on_any_display() {
  const auto list_devices =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(egl_.eglGetProcAddress("eglQueryDevicesEXT"));
  std::array<EGLDeviceEXT, 16> devices{};
  EGLint count = 0;
  if (!list_devices || !list_devices(devices.size(), devices.data(), &count)) count = 0;
  for (EGLint i = 0; i < count; ++i) {
    if (create_on(EGL_PLATFORM_DEVICE_EXT, devices[i])) return true;
  }
  return create_on(EGL_PLATFORM_SURFACELESS_MESA, nullptr);
}

bool Context::create_on(EGLenum platform, void* native_display) {
  constexpr std::array<EGLint, 5> kConfig = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT,
                                             EGL_SURFACE_TYPE, 0, EGL_NONE};
  constexpr std::array<EGLint, 5> kVersion = {EGL_CONTEXT_MAJOR_VERSION, 3,
                                              EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
  display_ = egl_.eglGetPlatformDisplay(platform, native_display, nullptr);
  if (display_ == EGL_NO_DISPLAY || !egl_.eglInitialize(display_, nullptr, nullptr)) return false;
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (!egl_.eglChooseConfig(display_, kConfig.data(), &config, 1, &count) || count == 0) {
    return false;
  }
  context_ = egl_.eglCreateContext(display_, config, EGL_NO_CONTEXT, kVersion.data());
  return context_ != EGL_NO_CONTEXT;
}

}  // namespace twite::gpu::opengl
