#include "cpu/weights/supply.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>

#include "base/platform/fork.h"
#include "base/platform/pages.h"
#include "cpu/weights/packing.h"

namespace twite::cpu {
namespace {

// One task packs about this much: its pages are still in the cache when it writes them.
constexpr int64_t kTaskBytes = 256 << 10;
// Less is packed before a worker has started.
constexpr int64_t kMinSharedBytes = 1 << 20;

using Bytes = std::shared_ptr<const std::byte>;

// The packed weights that are in use anywhere in this process. They are found by content, not by
// model: each interpreter may load the file anew, and a new model may lie where an old one did.
class SharedWeights {
 public:
  // It is never destroyed, because threads may load models while the process exits.
  static SharedWeights& instance() {
    static auto* const weights = new SharedWeights;
    return *weights;
  }

  Bytes find(const Digest& key) {
    const std::lock_guard lock(process_mutex());
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : found->second.lock();
  }

  // Returns `bytes`, or those of a thread that was faster.
  Bytes add(const Digest& key, const Bytes& bytes) {
    const std::lock_guard lock(process_mutex());
    std::weak_ptr<const std::byte>& entry = entries_[key];
    if (Bytes earlier = entry.lock()) return earlier;
    entry = bytes;
    if (entries_.size() >= sweep_size_) {
      std::erase_if(entries_, [](const auto& other) { return other.second.expired(); });
      sweep_size_ = 2 * entries_.size();
    }
    return bytes;
  }

 private:
  std::map<Digest, std::weak_ptr<const std::byte>> entries_;
  size_t sweep_size_ = 0;
};

// The room for one filter. All the filters of a program lie in one allocation, which huge pages can
// then cover; but another model may keep any one of them, so each gives back its own pages.
class Room {
 public:
  Room(std::shared_ptr<const Pages> pages, size_t offset, size_t bytes)
      : pages_(std::move(pages)), offset_(offset), bytes_(bytes) {}
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room() { pages_->discard(offset_, bytes_); }

  std::byte* data() const { return pages_->data() + offset_; }
  void populate(size_t begin, size_t end) const { pages_->populate(offset_ + begin, end - begin); }

 private:
  std::shared_ptr<const Pages> pages_;
  size_t offset_;
  size_t bytes_;
};

// No exception may leave a task of the pool, so the first is thrown again afterwards.
template <class Function>
void for_each_task(ThreadPool* pool, int count, const Function& function) {
  std::atomic<bool> has_failed = false;
  std::exception_ptr cause;
  const auto attempt = [&](int task, int /*thread*/) {
    try {
      if (!has_failed) function(task);
    } catch (const std::exception&) {
      if (!has_failed.exchange(true)) cause = std::current_exception();
    }
  };
  if (pool && count > 1) {
    pool->run(count, attempt);
  } else {
    for (int task = 0; task < count; ++task) attempt(task, 0);
  }
  if (cause) std::rethrow_exception(cause);
}

Digest key_of(const WeightRequest& request) {
  const ir::Filter& filter = *request.filter;
  const WeightForm& form = request.weights->form;
  const std::array facts = {static_cast<int>(filter.type), filter.outputs, filter.height,
                            filter.width, filter.inputs};
  const std::array layout = {static_cast<int>(form.layout.kind), form.layout.lanes,
                             form.layout.width, form.layout.segments, form.winograd_outputs};
  return Digest()
      .add(std::as_bytes(std::span(facts)))
      .add(std::as_bytes(std::span(filter.quantization)))
      .add(std::as_bytes(std::span(layout)))
      .add({request.source.get(), static_cast<size_t>(filter.bytes())});
}

void pack_into(const Room& room, const WeightRequest& request, ThreadPool* pool) {
  const WeightForm& form = request.weights->form;
  const PanelLayout& layout = form.layout;
  const int64_t step = divide_up(kTaskBytes, layout.offset_of(layout.width)) * layout.width;
  for_each_task(pool, static_cast<int>(divide_up(layout.columns, step)), [&](int task) {
    const Span columns{static_cast<int>(task * step),
                       static_cast<int>(std::min<int64_t>((task + 1) * step, layout.columns))};
    room.populate(layout.offset_of(columns.begin), layout.offset_of(columns.end));
    pack(*request.filter, request.source.get(), form, columns, room.data());
  });
}

void meet(WeightRequest& request, const std::shared_ptr<const Room>& room, ThreadPool* pool,
          WeightCache* cache, const WeightObserver& observer) {
  auto& [form, bytes] = *request.weights;
  request.key = key_of(request);
  if (cache) bytes = cache->find(request.key, form.bytes());
  if (!bytes) bytes = SharedWeights::instance().find(request.key);
  if (!bytes) {
    pack_into(*room, request, pool);
    bytes = SharedWeights::instance().add(request.key, Bytes(room, room->data()));
  }
  request.source.reset();
  if (observer) observer(request);
}

}  // namespace

// A thread takes a whole filter, which it then hashes and packs while it is in its cache. Only one
// that is too large to be balanced by the others is shared out.
void supply(std::span<WeightRequest> requests, ThreadPool* pool, WeightCache* cache,
            const WeightObserver& observer) {
  int64_t total = 0;
  for (const WeightRequest& request : requests) total += request.weights->form.bytes();
  if (total == 0) return;
  if (total > PTRDIFF_MAX) throw std::bad_alloc();
  if (total < kMinSharedBytes) pool = nullptr;

  const auto pages = std::make_shared<const Pages>(total);
  std::vector<std::shared_ptr<const Room>> rooms;
  rooms.reserve(requests.size());
  int64_t offset = 0;
  for (WeightRequest& request : requests) {
    const int64_t bytes = request.weights->form.bytes();
    rooms.push_back(std::make_shared<const Room>(pages, offset, bytes));
    offset += bytes;
    if (pool && 2 * bytes * pool->threads() > total)
      meet(request, rooms.back(), pool, cache, observer);
  }
  for_each_task(pool, static_cast<int>(requests.size()), [&](int i) {
    if (!requests[i].weights->bytes) meet(requests[i], rooms[i], nullptr, cache, observer);
  });
  if (cache) cache->keep(requests);
}

}  // namespace twite::cpu
