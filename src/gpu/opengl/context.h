#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <GLES3/gl31.h>

#include <optional>

#include "gpu/driver.h"
#include "gpu/opengl/glx.h"

// clang-format off
#define TWITE_EGL_FUNCTIONS(X)                                                                  \
  X(eglBindAPI) X(eglChooseConfig) X(eglCreateContext) X(eglCreatePbufferSurface)               \
  X(eglDestroyContext) X(eglDestroySurface) X(eglGetCurrentContext) X(eglGetCurrentDisplay)     \
  X(eglGetCurrentSurface) X(eglGetDisplay) X(eglGetProcAddress) X(eglInitialize)                \
  X(eglMakeCurrent) X(eglQueryAPI) X(eglQueryString)

#define TWITE_GL_FUNCTIONS(X)                                                                   \
  X(glAttachShader) X(glBindBuffer) X(glBindBufferBase) X(glBufferData) X(glBufferSubData)      \
  X(glCompileShader) X(glCopyBufferSubData) X(glCreateProgram) X(glCreateShader)                \
  X(glDeleteBuffers) X(glDeleteProgram) X(glDeleteShader) X(glDispatchCompute) X(glFinish)      \
  X(glGenBuffers) X(glGetBufferParameteriv) X(glGetError) X(glGetInteger64v)                    \
  X(glGetProgramBinary) X(glGetProgramInfoLog) X(glGetProgramiv) X(glGetShaderInfoLog)          \
  X(glGetString) X(glLinkProgram) X(glMapBufferRange) X(glMemoryBarrier) X(glProgramBinary)     \
  X(glProgramParameteri) X(glShaderSource) X(glUnmapBuffer) X(glUseProgram)
// clang-format on

namespace twite::gpu::opengl {

// An OpenGL ES 3.1 context without a window, and its functions. It lasts as long as the process.
class Context {
 public:
  // On the first GPU, or else on the first software renderer.
  static Result<Context> open();

  // Makes it current on this thread, which no other may have done. `leave` restores whatever the
  // application had current, and follows even a failure.
  bool enter();
  void leave();

  TWITE_GL_FUNCTIONS(TWITE_DECLARE_FUNCTION)

 private:
  struct Egl {
    TWITE_EGL_FUNCTIONS(TWITE_DECLARE_FUNCTION)
  };
  struct Current {
    EGLenum api;
    EGLDisplay display;
    EGLSurface draw;
    EGLSurface read;
    EGLContext context;
    std::optional<SuspendedGlx> glx;
  };

  Status load_functions();
  std::optional<Context> on_best_display() const;
  bool create_on(EGLDisplay display);
  void destroy();

  Egl egl_;
  EGLDisplay display_ = EGL_NO_DISPLAY;
  EGLSurface surface_ = EGL_NO_SURFACE;  // Only for a driver that insists on one.
  EGLContext context_ = EGL_NO_CONTEXT;
  Current previous_{};
};

}  // namespace twite::gpu::opengl
