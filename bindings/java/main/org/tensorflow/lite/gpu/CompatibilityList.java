package org.tensorflow.lite.gpu;

import java.io.Closeable;
import twite.internal.DelegateJni;
import twite.internal.NativeLibrary;

/** Tells whether {@link GpuDelegate} works on this machine, by trying it. */
public class CompatibilityList implements Closeable {
  private volatile boolean isClosed;

  public CompatibilityList() {
    NativeLibrary.load();
  }

  /** A software driver counts only if the environment has {@code TWITE_GPU_SOFTWARE=1}. */
  public boolean isDelegateSupportedOnThisDevice() {
    if (isClosed) {
      throw new IllegalStateException("The compatibility list has been closed.");
    }
    return DelegateJni.hasGpu();
  }

  /** The defaults, since the delegate adapts to its device. */
  @SuppressWarnings("deprecation") // Programs assign the result to either class of options.
  public GpuDelegate.Options getBestOptionsForThisDevice() {
    return new GpuDelegate.Options();
  }

  @Override
  public void close() {
    isClosed = true;
  }
}
