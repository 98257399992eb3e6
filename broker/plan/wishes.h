#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "broker/plan/multi_stage.h"

// What each step of a multi-stage plan asks of its inputs, so that servers can send less.

namespace cuvee {

/// Rows whose `column` is not among the keys of `source` will be dropped further up.
struct KeyOffer {
  std::string column;
  KeyFilter filter;
  int round = 0;  ///< The first in which the keys are known.
};

/// What the steps above want of a relation. All but `needed` are chances, which it may pass over.
struct Wishes {
  /// Only the first `count` rows in this order will be used.
  struct Top {
    std::size_t count = 0;
    std::vector<SortKey> keys = {};
  };

  ColumnNames needed;
  std::vector<KeyOffer> offers = {};
  std::optional<Top> top = {};
};

struct Planned {
  OperatorPtr step;
  int round = 0;  ///< The last of its leaves'.
};

/// Adds the columns that the relation's own expressions read.
void need_own(Relation& relation, Wishes& wishes);

/// The offers on columns that are just other columns renamed, in the names of those.
[[nodiscard]] std::vector<KeyOffer> offers_below(std::vector<KeyOffer> offers,
                                                 const Replacements& definitions);
/// With the definitions written into its keys. Nothing if one would grow too much.
[[nodiscard]] std::optional<Wishes::Top> top_below(std::optional<Wishes::Top> top,
                                                   const Replacements& definitions);

/// What each input of a join is asked for.
[[nodiscard]] std::array<Wishes, 2> divide_wishes(Relation& join, const Wishes& wishes);
/// The input that is worth reading first, so that its keys can narrow the other.
[[nodiscard]] std::optional<std::size_t> key_source_of(const Relation& join);
/// An offer for each equality between `source` and a column of `target`.
[[nodiscard]] std::vector<KeyOffer> offer_keys(const JoinRule& rule, const Planned& source,
                                               const ColumnTypes& target);

}  // namespace cuvee
