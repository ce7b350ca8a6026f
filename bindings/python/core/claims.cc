#include "claims.h"

#include <algorithm>
#include <utility>

namespace twite::python {
namespace {

template <class T>
bool contains(const std::vector<T>& values, const T& value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

}  // namespace

const Claims::Thread& Claims::this_thread() {
  struct Lifetime {
    ~Lifetime() { *is_alive = false; }
    Thread is_alive = std::make_shared<std::atomic<bool>>(true);
  };
  thread_local const Lifetime lifetime;
  return lifetime.is_alive;
}

void Claims::note_write(int tensor) {
  const Thread& thread = this_thread();
  std::erase_if(lost_inputs_,
                [&](const Input& lost) { return lost.thread == thread && lost.tensor == tensor; });
  const auto earlier = std::ranges::find(unused_inputs_, tensor, &Input::tensor);
  if (earlier == unused_inputs_.end()) {
    unused_inputs_.push_back({thread, tensor});
  } else if (earlier->thread != thread) {
    lose(std::exchange(*earlier, {thread, tensor}));
  }
}

void Claims::note_invoke() {
  // Without new inputs, the run answers the same threads again.
  if (!unused_inputs_.empty()) discard_answer();
  for (Input& input : unused_inputs_) {
    forget_lost_answer(input.thread);
    if (!contains(askers_, input.thread)) askers_.push_back(std::move(input.thread));
  }
  unused_inputs_.clear();
  forget_lost_answer(this_thread());
}

void Claims::note_read(int tensor) {
  if (!contains(tensors_read_, tensor)) tensors_read_.push_back(tensor);
  if (contains(askers_, this_thread()) && !contains(tensors_read_by_askers_, tensor)) {
    tensors_read_by_askers_.push_back(tensor);
  }
  forget_lost_answer(this_thread());
}

void Claims::note_resize() {
  for (Input& input : unused_inputs_) {
    if (input.thread != this_thread()) lose(std::move(input));
  }
  unused_inputs_.clear();
  discard_answer();
}

bool Claims::has_lost_input() const {
  return std::ranges::any_of(lost_inputs_,
                             [](const Input& lost) { return lost.thread == this_thread(); });
}

bool Claims::has_lost_answer(int tensor, bool do_threads_race) const {
  const bool may_be_handed_over = !do_threads_race && !contains(tensors_read_by_askers_, tensor);
  return std::ranges::any_of(lost_answers_, [&](const LostAnswer& lost) {
    return lost.thread == this_thread() &&
           !(may_be_handed_over && contains(lost.tensors_read, tensor));
  });
}

void Claims::lose(Input input) {
  std::erase_if(lost_inputs_, [](const Input& lost) { return !*lost.thread; });
  lost_inputs_.push_back(std::move(input));
}

void Claims::discard_answer() {
  std::erase_if(lost_answers_, [](const LostAnswer& lost) { return !*lost.thread; });
  for (Thread& asker : askers_) {
    if (asker != this_thread()) lost_answers_.push_back({std::move(asker), tensors_read_});
  }
  askers_.clear();
  tensors_read_.clear();
  tensors_read_by_askers_.clear();
}

void Claims::forget_lost_answer(const Thread& thread) {
  std::erase_if(lost_answers_, [&](const LostAnswer& lost) { return lost.thread == thread; });
}

}  // namespace twite::python
