#include "run/drawing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "common/error.h"
#include "run/canvas.h"

namespace twite::cli {
namespace {

constexpr double kTintOpacity = 0.45;
constexpr Colour kNeutral = {40, 40, 40};

// A class has the same colour in every picture. Steps of the golden ratio keep neighbours apart.
Colour colour_of(size_t index) {
  const double hue = std::fmod(index * 0.6180339887 + 0.5, 1) * 6;
  const auto channel = [&](double own_hue) {
    const double distance = std::abs(std::fmod(hue - own_hue + 9, 6) - 3);
    return static_cast<uint8_t>(30 + 225 * std::clamp(2 - distance, 0.0, 1.0));
  };
  return {channel(0), channel(2), channel(4)};
}

// "cat: 73%". A score that is no share of 1 stays as it is.
std::string tag_text(const Class& found) {
  std::string label = drawable(found.label);
  if (label.empty()) label = fmt::format("class {}", found.index);
  const bool is_share = found.score >= 0 && found.score <= 1;
  return is_share ? fmt::format("{}: {:.0f}%", label, found.score * 100)
                  : fmt::format("{}: {:.3g}", label, found.score);
}

// Above the box if there is room, or else the first place below that which no other tag has taken.
Rectangle place_tag(const Canvas& canvas, const Rectangle& box, const std::string& text,
                    const std::vector<Rectangle>& taken) {
  const int width = canvas.tag_width(text);
  const int height = canvas.tag_height();
  const int left = std::max(0, std::min(box.left, canvas.picture().width - width));
  const int highest = box.top >= height ? box.top - height : box.top;
  for (int top = highest; top + height <= canvas.picture().height; top += height) {
    const Rectangle place = {left, top, left + width, top + height};
    const auto is_in_the_way = [&](const Rectangle& other) { return other.overlaps(place); };
    if (std::none_of(taken.begin(), taken.end(), is_in_the_way)) return place;
  }
  return {left, highest, left + width, highest + height};
}

void draw_detections(Canvas& canvas, const std::vector<Detection>& detections) {
  const auto x = [&](double share) { return static_cast<int>(share * canvas.picture().width); };
  const auto y = [&](double share) { return static_cast<int>(share * canvas.picture().height); };
  std::vector<Rectangle> boxes;
  std::vector<Rectangle> tags;
  for (const auto& [object, box] : detections) {
    boxes.push_back({x(box.left), y(box.top), x(box.right), y(box.bottom)});
    tags.push_back(place_tag(canvas, boxes.back(), tag_text(object), tags));
  }
  // The best come last, and all tags after all lines, so that nothing lesser covers them.
  for (size_t i = detections.size(); i-- > 0;) {
    canvas.outline(boxes[i], colour_of(detections[i].object.index));
  }
  for (size_t i = detections.size(); i-- > 0;) {
    const Class& object = detections[i].object;
    canvas.tag(tags[i].left, tags[i].top, tag_text(object), colour_of(object.index));
  }
}

void draw_mask(Canvas& canvas, const Mask& mask) {
  std::map<size_t, Colour> colours;
  for (const Class& segment : mask.segments) {
    if (segment.index == 0 && mask.first_is_background) continue;
    colours[segment.index] = colour_of(segment.index);
  }
  const int width = canvas.picture().width;
  const int height = canvas.picture().height;
  const auto class_at = [&](int x, int y) {
    const auto column =
        static_cast<size_t>((std::clamp(x, 0, width - 1) + 0.5) * mask.size.width / width);
    const auto row =
        static_cast<size_t>((std::clamp(y, 0, height - 1) + 0.5) * mask.size.height / height);
    return mask.classes[row * mask.size.width + column];
  };
  const int reach = canvas.line_width();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const size_t own = class_at(x, y);
      const auto colour = colours.find(own);
      if (colour == colours.end()) continue;
      const bool is_edge = class_at(x - reach, y) != own || class_at(x + reach, y) != own ||
                           class_at(x, y - reach) != own || class_at(x, y + reach) != own;
      canvas.blend(x, y, colour->second, is_edge ? 1 : kTintOpacity);
    }
  }
  int top = 0;
  for (const Class& segment : mask.segments) {
    if (!colours.contains(segment.index) || top >= height) continue;
    canvas.tag(0, top, tag_text(segment), colours[segment.index]);
    top += canvas.tag_height();
  }
}

// Returns whether any output holds classes.
bool draw_classes(Canvas& canvas, const std::vector<Reading>& readings) {
  bool has_classes = false;
  int top = 0;
  for (const Reading& reading : readings) {
    if (!reading.classes) continue;
    has_classes = true;
    for (size_t i = 0; i < reading.classes->size() && top < canvas.picture().height; ++i) {
      canvas.tag(0, top, tag_text((*reading.classes)[i]), kNeutral);
      top += canvas.tag_height();
    }
  }
  return has_classes;
}

}  // namespace

Picture draw(Picture picture, const Findings& findings) {
  Canvas canvas(std::move(picture));
  if (findings.detections) {
    draw_detections(canvas, *findings.detections);
  } else if (findings.mask) {
    draw_mask(canvas, *findings.mask);
  } else if (!draw_classes(canvas, findings.readings)) {
    throw Error(
        "--draw finds no finished boxes, mask or classes in the model's outputs; "
        "--output saves them as they are");
  }
  return canvas.picture();
}

}  // namespace twite::cli
