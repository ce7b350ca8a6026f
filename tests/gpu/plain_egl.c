// A libEGL.so.1 that makes the real one, at $REAL_EGL, pass for the least GPU that the standards
// allow: EGL 1.4 without extensions, and four storage buffers.

#define EGL_NO_X11
#include <EGL/egl.h>
#include <GLES3/gl31.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { kBuffers = 4 };

#define REAL_EGL(name) ((__typeof__(&(name)))dlsym(dlopen(getenv("REAL_EGL"), RTLD_NOW), #name))
#define REAL_GL(name) ((__typeof__(&(name)))REAL_EGL(eglGetProcAddress)(#name))
// No function takes more than five arguments, and each is a word that stays in its register.
#define FORWARD(name)                                                           \
  void* forward_##name(void*, void*, void*, void*, void*) __asm__(#name);       \
  void* forward_##name(void* a, void* b, void* c, void* d, void* e) {           \
    return ((__typeof__(&forward_##name))(void*)REAL_EGL(name))(a, b, c, d, e); \
  }

FORWARD(eglBindAPI)
FORWARD(eglChooseConfig)
FORWARD(eglCreateContext)
FORWARD(eglCreatePbufferSurface)
FORWARD(eglDestroyContext)
FORWARD(eglDestroySurface)
FORWARD(eglGetCurrentContext)
FORWARD(eglGetCurrentDisplay)
FORWARD(eglGetCurrentSurface)
FORWARD(eglGetDisplay)
FORWARD(eglInitialize)
FORWARD(eglQueryAPI)

static const GLubyte* get_string(GLenum name) {
  return name == GL_RENDERER ? (const GLubyte*)"Plain GPU" : REAL_GL(glGetString)(name);
}

static void get_integer(GLenum name, GLint64* value) {
  REAL_GL(glGetInteger64v)(name, value);
  if (name == GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS) *value = kBuffers;
}

static void bind_buffer(GLenum target, GLuint index, GLuint buffer) {
  if (index >= kBuffers) abort();
  REAL_GL(glBindBufferBase)(target, index, buffer);
}

typedef __eglMustCastToProperFunctionPointerType Function;

Function eglGetProcAddress(const char* name) {
  if (strcmp(name, "glGetString") == 0) return (Function)get_string;
  if (strcmp(name, "glGetInteger64v") == 0) return (Function)get_integer;
  if (strcmp(name, "glBindBufferBase") == 0) return (Function)bind_buffer;
  return strncmp(name, "egl", 3) == 0 ? NULL : REAL_EGL(eglGetProcAddress)(name);
}

const char* eglQueryString(EGLDisplay display, EGLint name) {
  return name == EGL_EXTENSIONS ? "" : REAL_EGL(eglQueryString)(display, name);
}

EGLBoolean eglMakeCurrent(EGLDisplay display, EGLSurface draw, EGLSurface read,
                          EGLContext context) {
  if (context != EGL_NO_CONTEXT && draw == EGL_NO_SURFACE) return EGL_FALSE;
  return REAL_EGL(eglMakeCurrent)(display, draw, read, context);
}
