#include "gpu/opengl/glx.h"

#include "gpu/driver.h"

namespace twite::gpu::opengl {

std::optional<SuspendedGlx> SuspendedGlx::suspend() {
  // The rule is libglvnd's, whose libGL.so.1 loads this too. If nothing has, no context is current.
  const std::optional<SharedLibrary> library = SharedLibrary::if_loaded("libGLX.so.0");
  if (!library) return std::nullopt;
  SuspendedGlx glx;
  void* (*context)() = nullptr;
  void* (*display)() = nullptr;
  Drawable (*draw)() = nullptr;
  Drawable (*read)() = nullptr;
  FunctionLoader loader;
  const auto load = [&](auto& function, const char* name) {
    loader.load(function, name, library->symbol(name));
  };
  load(context, "glXGetCurrentContext");
  load(display, "glXGetCurrentDisplay");
  load(draw, "glXGetCurrentDrawable");
  load(read, "glXGetCurrentReadDrawable");
  load(glx.make_current_, "glXMakeContextCurrent");
  if (!loader.status().ok() || context() == nullptr) return std::nullopt;
  glx.display_ = display();
  glx.draw_ = draw();
  glx.read_ = read();
  glx.context_ = context();
  if (!glx.make_current_(glx.display_, 0, 0, nullptr)) return std::nullopt;
  return glx;
}

void SuspendedGlx::resume() const { make_current_(display_, draw_, read_, context_); }

}  // namespace twite::gpu::opengl
