#pragma once

#include <optional>

namespace twite::gpu::opengl {

// The application's GLX context, set aside. A thread cannot have an EGL context current beside it.
class SuspendedGlx {
 public:
  // Releases the one that is current on this thread. Nothing if there is none.
  static std::optional<SuspendedGlx> suspend();

  // Makes it current again.
  void resume() const;

 private:
  // GLX's own types would need X11's headers.
  using Drawable = unsigned long;

  int (*make_current_)(void* display, Drawable draw, Drawable read, void* context) = nullptr;
  void* display_ = nullptr;
  Drawable draw_ = 0;
  Drawable read_ = 0;
  void* context_ = nullptr;
};

}  // namespace twite::gpu::opengl
