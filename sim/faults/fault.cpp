#include "sim/faults/fault.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "sim/faults/events.h"
#include "sim/faults/words.h"
#include "sim/kernel/links.h"

namespace cuvee::sim {
namespace {

enum class Operand { none, nodes, peer, cluster, span, offset, rate, code, table, maybe_nodes };
enum class Reach { anything, nodes, servers, answerers, brokers, watchers };

struct Grammar {
  std::string_view usage;  ///< Begins with the fault's name.
  Reach reach;
  std::array<Operand, 3> operands;
  std::string_view modifiers = "for";

  [[nodiscard]] std::string_view name() const { return usage.substr(0, usage.find(' ')); }
};

/// In the order of FaultKind.
constexpr Grammar grammars[] = {
    {"partition A B", Reach::anything, {Operand::nodes, Operand::peer}},
    {"cut A B", Reach::anything, {Operand::nodes, Operand::peer}},
    {"isolate A", Reach::anything, {Operand::nodes}},
    {"refuse A B", Reach::anything, {Operand::nodes, Operand::peer}},
    {"delay A B 200ms",
     Reach::anything,
     {Operand::nodes, Operand::peer, Operand::span},
     "jitter for"},
    {"throttle A B 1MB/s", Reach::anything, {Operand::nodes, Operand::peer, Operand::rate}},
    {"crash A", Reach::nodes, {Operand::nodes}},
    {"stop A", Reach::nodes, {Operand::nodes}},
    {"start A", Reach::nodes, {Operand::nodes}, ""},
    {"restart A", Reach::nodes, {Operand::nodes}},
    {"pause A", Reach::nodes, {Operand::nodes}},
    {"slow A 5s", Reach::servers, {Operand::nodes, Operand::span}, "times table for"},
    {"fail A 235", Reach::answerers, {Operand::nodes, Operand::code}, "times table for"},
    {"garble A", Reach::answerers, {Operand::nodes}, "times table for"},
    {"offline CLUSTER/TABLE [SEGMENT]", Reach::servers, {Operand::table}},
    {"lag A 5s", Reach::watchers, {Operand::nodes, Operand::span}},
    {"expire A CLUSTER", Reach::watchers, {Operand::nodes, Operand::cluster}, ""},
    {"skew A 10m", Reach::nodes, {Operand::nodes, Operand::offset}},
    {"heal [A]", Reach::anything, {Operand::maybe_nodes}, ""},
};

const Grammar& grammar_of(FaultKind kind) { return grammars[static_cast<int>(kind)]; }

/// Faults are applied at our end of a link, so a link must have such an end.
Status check_spares_real_nodes(const Fault& fault, Reach reach, const NodeSet& nodes,
                               const Roster& roster) {
  if (fault.kind == FaultKind::expire) {
    CUVEE_TRY(roster.check_fake(fault.peer));
  }
  const auto is_far = [&](const std::string& node) { return roster.far_ends().contains(node); };
  const auto far = std::ranges::find_if(nodes, is_far);
  if (far != nodes.end() && reach != Reach::anything) {
    return roster.check_fake(far->substr(0, far->find('/')));
  }
  const auto is_not_ours = [&](const std::string& node) {
    return is_far(node) || node == outside_name;
  };
  if (const Result<NodeSet> peers = roster.resolve(fault.peer);
      peers && (far != nodes.end() || std::ranges::any_of(*peers, is_far)) &&
      std::ranges::all_of(nodes, is_not_ours) && std::ranges::all_of(*peers, is_not_ours)) {
    return invalid(
        fmt::format("no link between '{}' and '{}' has a node of this scenario at one end",
                    fault.target, fault.peer));
  }
  return {};
}

/// Hands out the words of a text, and knows where the last one began.
class WordReader {
 public:
  explicit WordReader(std::string_view text) : text_(text) {}

  /// Empty at the end.
  std::string_view next() {
    offset_ = std::min(text_.find_first_not_of(spaces, end_), text_.size());
    end_ = std::min(text_.find_first_of(spaces, offset_), text_.size());
    return text_.substr(offset_, end_ - offset_);
  }
  [[nodiscard]] std::string_view peek() const { return WordReader(*this).next(); }
  [[nodiscard]] std::string rest() const {
    return std::string(absl::StripAsciiWhitespace(std::string(text_.substr(end_))));
  }
  [[nodiscard]] std::size_t offset() const { return offset_; }

 private:
  static constexpr std::string_view spaces = " \t\r\n";
  std::string_view text_;
  std::size_t offset_ = 0;
  std::size_t end_ = 0;
};

class FaultParser {
 public:
  FaultParser(WordReader& words, const Roster& roster) : words_(words), roster_(roster) {}

  Result<Fault> parse() {
    CUVEE_TRY(read_kind());
    for (const Operand operand : grammar_of(fault_.kind).operands) {
      CUVEE_TRY(read_operand(operand));
    }
    if (!fault_.peer.empty()) {
      CUVEE_TRY(check_target());
    }
    NodeSet seen;
    for (std::string_view word = words_.next(); !word.empty(); word = words_.next()) {
      if (!seen.emplace(word).second) {
        return invalid(fmt::format("'{}' is given twice", word));
      }
      CUVEE_TRY(read_modifier(word));
    }
    return fault_;
  }

 private:
  Status read_kind() {
    const std::string_view word = words_.next();
    const auto* found = std::ranges::find(grammars, word, &Grammar::name);
    if (found == std::end(grammars)) {
      std::vector<std::string> names;
      for (const Grammar& grammar : grammars) {
        names.emplace_back(grammar.name());
      }
      return invalid(unknown("fault", word, names));
    }
    fault_.kind = static_cast<FaultKind>(found - std::begin(grammars));
    return {};
  }

  Status read_operand(Operand operand) {
    if (operand == Operand::none || (operand == Operand::maybe_nodes && words_.peek().empty())) {
      return {};
    }
    const std::string_view word = words_.next();
    if (word.empty()) {
      return invalid(
          fmt::format("the fault ends early; write '{}'", grammar_of(fault_.kind).usage));
    }
    switch (operand) {
      case Operand::peer:
        return read_peer(word);
      case Operand::cluster:
        fault_.peer = word;
        return roster_.check_cluster(word);
      case Operand::span:
        return store(parse_duration(word), fault_.amount);
      case Operand::offset:
        return store(parse_offset(word), fault_.amount);
      case Operand::rate:
        return store(parse_rate(word), fault_.bytes_per_second);
      case Operand::code:
        return read_code(word);
      case Operand::table:
        return read_table(word);
      default:
        fault_.target = word;
        return check_target();
    }
  }

  Status read_peer(std::string_view word) {
    fault_.peer = word;
    CUVEE_ASSIGN(const NodeSet peers, roster_.resolve(word));
    if (peers.size() == 1 && peers == *roster_.resolve(fault_.target)) {
      return invalid(fmt::format("both ends of the link are '{}'", *peers.begin()));
    }
    return {};
  }

  Status read_code(std::string_view word) {
    if (word != "http") {
      return store(parse_whole(word, 1, 9999), fault_.code);
    }
    fault_.http = true;
    CUVEE_TRY(check_target());
    return store(parse_whole(words_.next(), 400, 599), fault_.code);
  }

  Status read_table(std::string_view word) {
    const std::size_t slash = word.find('/');
    if (slash == std::string_view::npos || slash + 1 == word.size()) {
      return invalid(fmt::format("'{}' is not CLUSTER/TABLE", word));
    }
    fault_.target = word.substr(0, slash);
    fault_.table = word.substr(slash + 1);
    CUVEE_TRY(roster_.check_cluster(fault_.target));
    if (words_.peek() != "for") {
      fault_.segment = words_.next();
    }
    return check_target();
  }

  Status read_modifier(std::string_view word) {
    const Grammar& grammar = grammar_of(fault_.kind);
    std::vector<std::string> allowed;
    for (WordReader modifiers(grammar.modifiers); !modifiers.peek().empty();) {
      allowed.emplace_back(modifiers.next());
    }
    if (allowed.empty()) {
      return invalid(fmt::format("nothing may follow '{}'", grammar.usage));
    }
    if (std::ranges::find(allowed, word) == allowed.end()) {
      return invalid(unknown(fmt::format("ending of '{}':", grammar.usage), word, allowed));
    }
    if (words_.peek().empty()) {
      return invalid(fmt::format("'{}' needs a value after it", word));
    }
    const std::string_view value = words_.next();
    if (word == "table") {
      fault_.table = value;
      return {};
    }
    if (word == "times") {
      return store(parse_whole(value, 1, 1'000'000), fault_.times);
    }
    return word == "for" ? store(parse_duration(value), fault_.duration)
                         : store(parse_duration(value), fault_.jitter);
  }

  Status check_target() const {
    CUVEE_TRY(nodes_under(fault_, roster_));
    return {};
  }

  template <class Value, class Field>
  static Status store(const Result<Value>& value, Field& field) {
    CUVEE_ASSIGN(field, value);
    return {};
  }

  WordReader& words_;
  const Roster& roster_;
  Fault fault_;
};

bool is_in_reach(Reach reach, Role role) {
  switch (reach) {
    case Reach::servers:
      return role == Role::server;
    case Reach::brokers:
      return role == Role::broker;
    case Reach::answerers:
      return role == Role::server || role == Role::broker;
    case Reach::watchers:
      return role != Role::zookeeper;
    default:
      return true;
  }
}

std::string write_operand(Operand operand, const Fault& fault) {
  switch (operand) {
    case Operand::nodes:
    case Operand::maybe_nodes:
      return fault.target;
    case Operand::peer:
    case Operand::cluster:
      return fault.peer;
    case Operand::span:
    case Operand::offset:
      return write_duration(fault.amount);
    case Operand::rate:
      return write_rate(fault.bytes_per_second);
    case Operand::code:
      return fmt::format("{}{}", fault.http ? "http " : "", fault.code);
    case Operand::table:
      return fmt::format("{}/{}", fault.target, fault.table);
    default:
      return {};
  }
}

}  // namespace

Result<Fault, FaultError> parse_fault(std::string_view text, const Roster& roster) {
  WordReader words(text);
  Result<Fault> fault = FaultParser(words, roster).parse();
  if (!fault) {
    return FaultError{words.offset(), fault.error().message};
  }
  return std::move(*fault);
}

Result<Trigger, FaultError> parse_trigger(std::string_view text, const Roster& roster) {
  WordReader words(text);
  Trigger trigger{.node = std::string(words.next())};
  if (const auto nodes = roster.resolve(trigger.node); !nodes) {
    return FaultError{words.offset(), nodes.error().message};
  }
  trigger.mark = words.next();
  if (trigger.mark.empty()) {
    return FaultError{words.offset(), "name a node and an event: 'east/broker1 query.scatter'"};
  }
  if (std::ranges::count(event_names, trigger.mark) == 0) {
    return FaultError{words.offset(), unknown("event", trigger.mark,
                                              {std::begin(event_names), std::end(event_names)})};
  }
  trigger.detail = words.rest();
  return trigger;
}

std::vector<std::string_view> fault_forms() {
  std::vector<std::string_view> forms(std::size(grammars));
  std::ranges::transform(grammars, forms.begin(), &Grammar::usage);
  return forms;
}

std::string to_string(const Fault& fault) {
  const Grammar& grammar = grammar_of(fault.kind);
  std::string text(grammar.name());
  const auto add = [&text](std::string_view lead, std::string_view word) {
    if (!word.empty()) {
      text.append(lead).append(word);
    }
  };
  for (const Operand operand : grammar.operands) {
    add(" ", write_operand(operand, fault));
  }
  add(" ", fault.segment);
  add(" jitter ", fault.jitter > 0s ? write_duration(fault.jitter) : "");
  add(" times ", fault.times ? std::to_string(*fault.times) : "");
  add(" table ", fault.kind != FaultKind::offline ? fault.table : "");
  add(" for ", fault.duration ? write_duration(*fault.duration) : "");
  return text;
}

std::string to_string(const Trigger& trigger) {
  return fmt::format("{} {}{}{}", trigger.node, trigger.mark, trigger.detail.empty() ? "" : " ",
                     trigger.detail);
}

Result<NodeSet> nodes_under(const Fault& fault, const Roster& roster) {
  const Reach reach = fault.http ? Reach::brokers : grammar_of(fault.kind).reach;
  CUVEE_ASSIGN(NodeSet nodes, roster.resolve(fault.target));
  CUVEE_TRY(check_spares_real_nodes(fault, reach, nodes, roster));
  std::erase_if(nodes, [&](const std::string& node) {
    if (roster.far_ends().contains(node)) {
      return false;
    }
    return node == outside_name ? reach != Reach::anything && reach != Reach::watchers
                                : !is_in_reach(reach, (*roster.find(node))->role);
  });
  if (nodes.empty()) {
    constexpr std::string_view kinds[] = {
        "links", "nodes", "servers", "servers and brokers", "brokers", "ZooKeeper's clients"};
    return invalid(fmt::format("'{}{}' acts on {}, and '{}' has none",
                               grammar_of(fault.kind).name(), fault.http ? " http" : "",
                               kinds[static_cast<int>(reach)], fault.target));
  }
  return nodes;
}

}  // namespace cuvee::sim
