#pragma once

#include "broker/bind/relation.h"

namespace cuvee {

/// An estimate of a relation's size, from its tables' row counts and the shapes of its conditions.
struct Cardinality {
  double rows = 1;
  /// The rows without any filter. It stands in for the number of distinct values of a key.
  double unfiltered = 1;
};

[[nodiscard]] Cardinality cardinality_of(const Relation& relation);
/// Assumes that the smaller input holds each key once.
[[nodiscard]] Cardinality cardinality_of_join(Cardinality left, Cardinality right,
                                              bool has_condition);

}  // namespace cuvee
