#include "sim/check/search/primary_keys.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace cuvee::sim::check {
namespace {

/// A physical table, and also a server if each of its replicas counts.
using KeySpace = std::pair<const SourceTable*, std::string_view>;

KeySpace key_space_of(const InputSegment& input) {
  const bool has_own_keys = input.source->counts_replicas && input.reply != nullptr;
  return {input.source, has_own_keys ? input.reply->server : std::string_view()};
}

bool has_primary_keys(const SourceTable& source) {
  const TableConfig* config = source.history->config();
  return config != nullptr && (config->is_upsert || config->is_dedup);
}

/// Servers go by the table's last readable schema. A segment that was built while the schema could
/// not be read does not know its keys.
const Schema& keyed_schema(const AnswerCase& answer, const SourceTable& source,
                           const ModelTable::Part& part) {
  const auto& schemas = answer.history.at(source.cluster).schemas;
  const auto stored = schemas.find(raw_table_name(source.table));
  const bool is_stored = stored != schemas.end() && stored->second.latest();
  return is_stored && part.content->schema.primary_key.empty() ? *stored->second.latest()
                                                               : part.content->schema;
}

/// Whether a segment that goes unread may still hide rows. Without a flag that is so only if it is
/// deleted or part of a replacement, since otherwise the answer should have its rows instead.
bool may_hide_rows(const AnswerCase& answer, const TableHistory& table,
                   const std::string& segment) {
  const Instant end = answer.window.until;
  return answer.is_flagged ||
         !table.moments().during(end, end).back().value.segments.contains(segment) ||
         std::ranges::any_of(table.replacements(), [&](const auto& pair) {
           return pair.first == segment || pair.second == segment;
         });
}

/// The segments of one partition that the server of `asked` had, but for those in `taken`.
std::vector<InputSegment> unasked_of(const AnswerCase& answer, const InputSegment& asked,
                                     const std::vector<std::string>& partition,
                                     std::set<std::string_view>& taken) {
  std::vector<InputSegment> inputs;
  const ScanClaim& scan = asked.reply->scan;
  for (const auto* list : {&scan.read, &scan.held}) {
    const bool only_hides = list == &scan.held;
    for (const ScanClaim::Segment& segment : *list) {
      if (segment.partition_ids == partition &&
          (!only_hides || may_hide_rows(answer, *asked.source->history, segment.name)) &&
          taken.insert(segment.name).second) {
        inputs.push_back({asked.source, segment.name, asked.reply, &segment, only_hides});
      }
    }
  }
  return inputs;
}

/// The replies that have read some of one partition, each by one of its inputs.
struct PartitionReaders {
  std::vector<const InputSegment*> asked;
  std::vector<const InputSegment*> unasked;
};

void add_reader(std::vector<const InputSegment*>& readers, const InputSegment& input) {
  if (readers.empty() || readers.back()->reply != input.reply) {
    readers.push_back(&input);
  }
}

}  // namespace

std::vector<PartitionChoices> list_unasked_segments(const AnswerCase& answer,
                                                    std::span<const InputSegment> inputs) {
  std::map<KeySpace, std::set<std::string_view>> names;
  std::map<std::pair<KeySpace, std::vector<std::string>>, PartitionReaders> partitions;
  const Exchange* last_reply = nullptr;
  for (const InputSegment& input : inputs) {
    if (!has_primary_keys(*input.source)) {
      continue;
    }
    const KeySpace space = key_space_of(input);
    names[space].insert(input.segment);
    if (input.reply == nullptr) {
      continue;
    }
    add_reader(partitions[{space, input.copy->partition_ids}].asked, input);
    if (std::exchange(last_reply, input.reply) != input.reply) {
      for (const ScanClaim::Segment& segment : input.reply->scan.read) {
        add_reader(partitions[{space, segment.partition_ids}].unasked, input);
      }
    }
  }
  std::vector<PartitionChoices> all;
  for (const auto& [key, readers] : partitions) {
    const auto& [space, partition] = key;
    PartitionChoices& choices = all.emplace_back(1);
    for (const InputSegment* reader : readers.asked) {
      std::ranges::move(unasked_of(answer, *reader, partition, names[space]),
                        std::back_inserter(choices[0]));
    }
    if (readers.asked.empty()) {
      for (const InputSegment* reader : readers.unasked) {
        std::set<std::string_view> taken = names[space];
        choices.push_back(unasked_of(answer, *reader, partition, taken));
      }
    }
  }
  return all;
}

void settle_primary_keys(const AnswerCase& answer, std::span<const InputSegment> inputs,
                         std::span<ModelTable::Part> parts) {
  std::map<KeySpace, std::vector<ModelTable::Part*>> spaces;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const SourceTable& source = *inputs[index].source;
    ModelTable::Part& part = parts[index];
    if (has_primary_keys(source) &&
        source.history->config()->hides_rows(keyed_schema(answer, source, part),
                                             answer.intent.skips_upsert)) {
      part.pushed_ms = source.history->pushed_ms(part.segment);
      spaces[key_space_of(inputs[index])].push_back(&part);
    }
  }
  for (const auto& [space, together] : spaces) {
    const SourceTable& source = *space.first;
    hide_superseded_rows(together, keyed_schema(answer, source, *together.front()).primary_key,
                         *source.history->config());
  }
}

}  // namespace cuvee::sim::check
