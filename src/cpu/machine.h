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
  // For the program of a single node. It is one of many in a run, so it finds the workers awake,
  // and even a little work is worth sharing.
  bool shares_small_work = false;
};

}  // namespace twite::cpu
