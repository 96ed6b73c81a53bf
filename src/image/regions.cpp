// What `regionprops` measures, by scikit-image's definitions.

#include <cmath>
#include <numbers>

#include "image/support.hpp"
#include "ndimage/footprint.hpp"
#include "ndimage/measurements.hpp"

namespace sinter::detail::pictures {
namespace {

using ndimage::Groups;
using ndimage::quotient_of;

/// What each pixel adds to the length of its object's outline, by how many of its neighbours lie on that too.
Term outline_lengths(const Term& labels, DType type) {
  const ndimage::Footprint square({3, 3}, 0, "");
  const auto alike_around = [&](const Term& values, bool at_corners) {
    const Term wide = padded(values, square, {Border::constant});
    Term count = constant_node(labels.context(), DType::i32, 0);
    square.for_each_tap([&](const Shape& at) {
      if (at != square.centre && (at[0] != 1 && at[1] != 1) == at_corners)
        count = count + (ndimage::tap(wide, square.shape, at) == values).as(DType::i32);
    });
    return count;
  };
  const Term outline = choose(alike_around(labels, false) < 4, labels, 0);
  const Term sides = alike_around(outline, false), corners = alike_around(outline, true);
  const Term is_straight = (sides == 2 || sides == 3) && corners <= 2;
  const Term is_slanted = (sides == 0 && corners == 2) || (sides == 1 && corners == 3);
  const Term is_bent = sides == 1 && (corners == 1 || corners == 2);
  const Term length = is_straight.as(type) + is_slanted.as(type) * std::numbers::sqrt2 +
                      is_bent.as(type) * ((1 + std::numbers::sqrt2) / 2);
  return choose(outline != 0, length, 0);
}

/// The lengths of the two axes, the eccentricity and the orientation.
std::array<Term, 4> ellipses(const Groups& groups, const Term& labels, const Term& centroid) {
  const auto from_centre = [&](size_t axis) {
    return coordinate(labels, labels.shape(), axis).as(centroid.type()) -
           gather(centroid.along(1, axis), 0, labels.as(DType::i32) - 1);
  };
  const auto mean = [&](const Term& values) { return groups.sums(values) / groups.sizes().as(centroid.type()); };
  const Term y = from_centre(0), x = from_centre(1);
  const Term down = mean(y * y), across = mean(x * x), both = mean(x * y);
  const Term middle = (down + across) / 2, half_gap = hypot((down - across) / 2, both);
  const Term major = middle + half_gap, minor = maximum(middle - half_gap, 0);
  const Term diagonal = choose(both > 0, both.filled({}, std::numbers::pi / 4), -std::numbers::pi / 4);
  return {4 * sqrt(major), 4 * sqrt(minor), choose(major == 0, 0, sqrt(1 - minor / major)),
          choose(down == across, diagonal, atan2(2 * both, down - across) / 2)};
}

/// The mean, the least and the largest, and the centre of mass.
std::array<Term, 4> intensities(const Groups& groups, const Term& intensity, size_t rank) {
  if (intensity.rank() == rank) {
    const Term total = groups.sums(intensity);
    const auto extreme = [&](Reduction which) {
      return groups.extremes(which, intensity).as(working_type_on(intensity.context(), DType::f64));
    };
    return {quotient_of(total, groups.sizes()), extreme(Reduction::min), extreme(Reduction::max),
            quotient_of(groups.moments(intensity), total.extended(1))};
  }
  std::array<std::vector<Handle>, 4> channels;
  for (const Handle& channel : unstack(intensity, -1)) {
    const std::array<Term, 4> own = intensities(groups, channel, rank);
    for (size_t i = 0; i < own.size(); ++i) channels[i].push_back(own[i]);
  }
  return {stack(channels[0], -1), stack(channels[1], -1), stack(channels[2], -1), stack(channels[3], -1)};
}

}  // namespace

std::vector<Handle> regionprops(const Handle& labels, const Handle& intensity, std::optional<int64_t> known_count) {
  constexpr const char* caller = "image::regionprops";
  const Term owners = labels;
  const size_t rank = owners.rank();
  if (rank == 0) throw ShapeError(fmt::format("{}: the labels have no axes", caller));
  if (intensity &&
      (shape_of(intensity).size() > rank + 1 || axes_between(shape_of(intensity), 0, rank) != owners.shape())) {
    throw ShapeError(fmt::format("{}: the intensity's shape {} is not the labels' {}, with or without channels", caller,
                                 to_string(shape_of(intensity)), to_string(owners.shape())));
  }
  const int64_t count = std::max<int64_t>(known_count ? *known_count : ndimage::largest_label(owners, caller), 1);
  const Groups groups = Groups::of_labels(owners, count);
  const DType type = working_type_on(owners.context(), DType::f64);
  const Term area = groups.sizes(), boxes = groups.boxes();
  const Term centroid =
      groups.moments(constant_node(owners.context(), DType::u8, 1)).as(type) / area.as(type).extended(1);
  const Term box_area = (boxes.along(1, slice(rank, none)) - boxes.along(1, slice(rank))).reduced(Reduction::prod, 1);
  const auto axes = static_cast<double>(rank);
  const Term diameter = exp(log(area.as(type) * (2 * axes / std::numbers::pi)) / axes);

  std::vector<int64_t> present;
  const std::vector<int64_t> areas =
      known_count ? std::vector(static_cast<size_t>(count), *known_count) : area.read<int64_t>();
  for (size_t place = 0; place < areas.size(); ++place) {
    if (areas[place] > 0) present.push_back(static_cast<int64_t>(place) + 1);
  }
  std::vector<Handle> members{ndimage::upload_beside(owners, present)};
  const auto add = [&](const Term& rows) {
    const Term own = is_inexact(rows.type()) ? rows.as(DType::f64) : rows;
    members.push_back(present.size() == areas.size() ? own : gather(own, 0, Term(members[0]) - 1));
  };
  const auto skip = [&](size_t number) {
    members.insert(members.end(), number, centroid.filled({0}, 0).as(DType::f64));
  };
  for (const Term& rows : {area, centroid, boxes, quotient_of(area, box_area), diameter}) add(rows);
  if (intensity) {
    for (const Term& rows : intensities(groups, intensity, rank)) add(rows);
  } else {
    skip(4);
  }
  if (rank == 2) {
    add(groups.sums(outline_lengths(owners, type)));
    for (const Term& rows : ellipses(groups, owners, centroid)) add(rows);
  } else {
    skip(5);
  }
  return members;
}

image::Regions regions_of(std::vector<Handle> members) {
  auto member = members.begin();
  const auto whole = [&] { return wrap<int64_t>(std::move(*member++)); };
  const auto real = [&] { return wrap<double>(std::move(*member++)); };
  return {whole(), whole(), real(), whole(), real(), real(), real(), real(),
          real(),  real(),  real(), real(),  real(), real(), real()};
}

}  // namespace sinter::detail::pictures
