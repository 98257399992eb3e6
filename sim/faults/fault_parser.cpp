#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "sim/faults/fault.h"
#include "sim/faults/grammar.h"
#include "sim/faults/words.h"

namespace cuvee::sim {
namespace {

/// Hands out the words of a text, and knows where the last one began.
class WordReader {
 public:
  explicit WordReader(std::string_view text) : text_(text) {}

  /// Gives the next word, or an empty one at the end of the text.
  std::string_view next() {
    offset_ = std::min(text_.find_first_not_of(spaces, end_), text_.size());
    end_ = std::min(text_.find_first_of(spaces, offset_), text_.size());
    return text_.substr(offset_, end_ - offset_);
  }
  [[nodiscard]] std::string_view peek() const { return WordReader(*this).next(); }
  [[nodiscard]] std::string rest() const { return std::string(trim(text_.substr(end_))); }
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
    const auto* found = std::ranges::find(fault_grammars, word, &FaultGrammar::name);
    if (found == std::end(fault_grammars)) {
      const auto names = transformed<std::string>(fault_grammars, &FaultGrammar::name);
      return invalid(unknown("fault", word, names));
    }
    fault_.kind = static_cast<FaultKind>(found - std::begin(fault_grammars));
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
      return store(parse_int(word, 1, 9999), fault_.code);
    }
    fault_.http = true;
    CUVEE_TRY(check_target());
    return store(parse_int(words_.next(), 400, 599), fault_.code);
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
    const FaultGrammar& grammar = grammar_of(fault_.kind);
    const std::vector<std::string> allowed = split(grammar.modifiers, ' ');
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
      return store(parse_int(value, 1, 1'000'000), fault_.times);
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
  const std::string_view name = words.next();
  if (name.empty()) {
    return FaultError{words.offset(), "name a node and an event: 'east/broker1 query.scatter'"};
  }
  const auto* found = std::ranges::find(event_names, name);
  if (found == std::end(event_names)) {
    return FaultError{words.offset(),
                      unknown("event", name, {std::begin(event_names), std::end(event_names)})};
  }
  trigger.event = static_cast<EventKind>(found - std::begin(event_names));
  trigger.detail = words.rest();
  return trigger;
}

}  // namespace cuvee::sim
