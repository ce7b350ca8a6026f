#include "gpu/opengl/context.h"

#include <EGL/eglext.h>

#include <array>
#include <cstring>
#include <functional>
#include <vector>

namespace twite::gpu::opengl {

Result<Context> Context::open() {
  Context context;
  TWITE_TRY(context.load_functions());
  const EGLenum api = context.egl_.eglQueryAPI();
  context.egl_.eglBindAPI(EGL_OPENGL_ES_API);
  std::optional<Context> created = context.on_best_display();
  context.egl_.eglBindAPI(api);
  TWITE_REQUIRE_OR(created.has_value(),
                   system_failure("no driver offers an OpenGL ES 3.1 context without a window"));
  return *created;
}

bool Context::enter() {
  previous_ = {egl_.eglQueryAPI(), egl_.eglGetCurrentDisplay(), egl_.eglGetCurrentSurface(EGL_DRAW),
               egl_.eglGetCurrentSurface(EGL_READ), egl_.eglGetCurrentContext()};
  egl_.eglBindAPI(EGL_OPENGL_ES_API);
  if (egl_.eglMakeCurrent(display_, surface_, surface_, context_)) return true;
  // Only now, since looking for GLX searches the disk.
  previous_.glx = SuspendedGlx::suspend();
  return previous_.glx && egl_.eglMakeCurrent(display_, surface_, surface_, context_);
}

void Context::leave() {
  egl_.eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  egl_.eglBindAPI(previous_.api);
  if (previous_.glx) previous_.glx->resume();
  if (previous_.context == EGL_NO_CONTEXT) return;
  egl_.eglMakeCurrent(previous_.display, previous_.draw, previous_.read, previous_.context);
}

Status Context::load_functions() {
  TWITE_ASSIGN(const SharedLibrary library, open_driver("libEGL.so.1"));
  FunctionLoader loader;
#define TWITE_LOAD(name) loader.load(egl_.name, #name, library.symbol(#name));
  TWITE_EGL_FUNCTIONS(TWITE_LOAD)
#undef TWITE_LOAD
  TWITE_TRY(loader.status());
#define TWITE_LOAD(name) loader.load(name, #name, egl_.eglGetProcAddress(#name));
  TWITE_GL_FUNCTIONS(TWITE_LOAD)
#undef TWITE_LOAD
  return loader.status();
}

// The default display comes last, as it may connect to a window system. It is all that a driver of
// plain EGL 1.4 has.
std::optional<Context> Context::on_best_display() const {
  const auto list_devices =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(egl_.eglGetProcAddress("eglQueryDevicesEXT"));
  const auto display_of = reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(
      egl_.eglGetProcAddress("eglGetPlatformDisplayEXT"));
  std::array<EGLDeviceEXT, 16> devices{};
  EGLint count = 0;
  if (!list_devices || !list_devices(devices.size(), devices.data(), &count)) count = 0;
  std::vector<std::function<EGLDisplay()>> displays;
  if (display_of != nullptr) {
    for (EGLint i = 0; i < count; ++i) {
      displays.emplace_back(
          [&, i] { return display_of(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr); });
    }
    displays.emplace_back(
        [&] { return display_of(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr); });
  }
  displays.emplace_back([&] { return egl_.eglGetDisplay(EGL_DEFAULT_DISPLAY); });

  std::optional<Context> best;
  for (const auto& display : displays) {
    Context context = *this;
    const bool is_created = context.create_on(display());
    const GLubyte* renderer = is_created && context.enter() ? glGetString(GL_RENDERER) : nullptr;
    const bool is_gpu =
        renderer && !names_software_renderer(reinterpret_cast<const char*>(renderer));
    if (is_created) context.leave();
    if (is_gpu && best) best->destroy();
    if (is_gpu) return context;
    if (renderer && !best) {
      best = context;
    } else {
      context.destroy();
    }
  }
  return best;
}

bool Context::create_on(EGLDisplay display) {
  display_ = display;
  if (display_ == EGL_NO_DISPLAY || !egl_.eglInitialize(display_, nullptr, nullptr)) return false;
  const char* extensions = egl_.eglQueryString(display_, EGL_EXTENSIONS);
  const bool needs_surface = !extensions || !std::strstr(extensions, "EGL_KHR_surfaceless_context");
  const std::array<EGLint, 5> wanted = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_SURFACE_TYPE,
                                        needs_surface ? EGL_PBUFFER_BIT : 0, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (!egl_.eglChooseConfig(display_, wanted.data(), &config, 1, &count) || count == 0) {
    return false;
  }
  if (needs_surface) {
    constexpr std::array<EGLint, 5> kOnePixel = {EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
    surface_ = egl_.eglCreatePbufferSurface(display_, config, kOnePixel.data());
  }
  constexpr std::array<EGLint, 5> kVersion = {EGL_CONTEXT_MAJOR_VERSION, 3,
                                              EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
  context_ = egl_.eglCreateContext(display_, config, EGL_NO_CONTEXT, kVersion.data());
  return context_ != EGL_NO_CONTEXT;
}

// The display stays initialized, because the application may share it.
void Context::destroy() {
  if (context_ != EGL_NO_CONTEXT) egl_.eglDestroyContext(display_, context_);
  if (surface_ != EGL_NO_SURFACE) egl_.eglDestroySurface(display_, surface_);
}

}  // namespace twite::gpu::opengl
