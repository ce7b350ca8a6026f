#pragma once

#include "cpu/weights/request.h"

namespace twite {
class ThreadPool;
}

namespace twite::cpu {

class WeightCache;

// What programs are compiled for, and run on.
struct Machine {
  const Kernels* kernels = nullptr;
  ThreadPool* pool = nullptr;           // Null for one thread.
  WeightCache* weight_cache = nullptr;  // Null without one.
  WeightObserver weight_observer;
  // A node that runs by itself finds the workers awake, so even a little work is worth sharing.
  bool shares_small_work = false;
};

}  // namespace twite::cpu
