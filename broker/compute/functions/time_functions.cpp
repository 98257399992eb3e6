#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "broker/base/text.h"
#include "broker/compute/functions/calendar.h"
#include "broker/compute/functions/row_function.h"
#include "broker/data/date_time_format.h"

namespace cuvee {
namespace {

Cell long_cell(const Result<std::int64_t>& number) {
  return number ? Cell(Value::int64(*number)) : number.error();
}

template <ZoneSyntax Syntax>
Result<absl::TimeZone> parse_zone(std::string_view name) {
  return find_time_zone(name, Syntax);
}

/// Binds a function that prepares a value from its operands from `first` up to `end`, such as a
/// zone from its name, and then computes with it. If those operands are literals, the value is
/// prepared once.
template <class Prepare, class Compute>
QueryResult<Evaluator> bind_prepared(Call call, Type type, std::size_t first, std::size_t end,
                                     Prepare prepare, Compute compute) {
  end = std::min(end, call.operands.size());
  std::vector<std::string_view> literals;
  for (std::size_t at = first; at < end; ++at) {
    if (const Value* value = call.operands[at].constant_value(); value && !value->is_null()) {
      literals.push_back(value->as_text());
    }
  }
  if (first + literals.size() == end) {
    auto prepared = prepare(literals);
    return map_rows(std::move(call), type,
                    [prepared = std::move(prepared), compute](const Row& in) {
                      return prepared ? compute(*prepared, in) : Cell(prepared.error());
                    });
  }
  return map_rows(std::move(call), type, [=](const Row& in) {
    std::vector<std::string_view> texts;
    for (std::size_t at = first; at < end; ++at) {
      texts.push_back(in.text(at));
    }
    const auto prepared = prepare(texts);
    return prepared ? compute(*prepared, in) : Cell(prepared.error());
  });
}

Result<absl::TimeZone> optional_zone(std::span<const std::string_view> name) {
  return name.empty() ? absl::UTCTimeZone() : find_time_zone(name[0], ZoneSyntax::joda);
}

QueryResult<Evaluator> bind_field(Call call) {
  constexpr std::pair<std::string_view, std::string_view> short_names[] = {
      {"yearOfWeek", "YOW"}, {"dayOfYear", "DOY"}, {"dayOfMonth", "DAY"}, {"dayOfWeek", "DOW"}};
  std::string field = to_upper(call.name);
  for (const auto& [function, name] : short_names) {
    field = call.name == function ? name : field;
  }
  CUVEE_TRY(convert_operands(call, "ls"));
  return bind_prepared(std::move(call), Type::int32, 1, 2, optional_zone,
                       [field](absl::TimeZone zone, const Row& in) {
                         return long_cell(calendar_field(field, in.integer(0), zone));
                       });
}

constexpr Function field_function(std::string_view name, std::string_view aliases = {}) {
  return {name, 1, 2, bind_field, true, "(millis[, zone])", aliases};
}

/// Reads an ISO 8601 duration such as PT1H or P1DT0.5S, and gives milliseconds.
Result<std::int64_t> parse_duration(std::string_view text) {
  static const RE2 form(
      R"((?i)([-+]?)P(?:([-+]?\d+)D)?(?:T(?:([-+]?\d+)H)?(?:([-+]?\d+)M)?(?:([-+]?\d+(?:\.\d+)?)S)?)?)");
  std::string sign;
  std::string counts[4];
  if (!RE2::FullMatch(std::string(text), form, &sign, &counts[0], &counts[1], &counts[2],
                      &counts[3]) ||
      text.find_first_of("0123456789") == std::string_view::npos) {
    return invalid(fmt::format("'{}' is not a duration, such as PT1H or P7D", text));
  }
  const absl::Duration units[] = {absl::Hours(24), absl::Hours(1), absl::Minutes(1),
                                  absl::Seconds(1)};
  absl::Duration total;
  for (std::size_t at = 0; at < std::size(units); ++at) {
    if (double count = 0; absl::SimpleAtod(counts[at], &count)) {
      total += units[at] * count;
    }
  }
  return absl::ToInt64Milliseconds(sign == "-" ? -total : total);
}

/// The parser gives now() and ago() the time of the query as a last operand, so both are constants.
QueryResult<Evaluator> bind_clock(Call call) {
  const bool is_now = call.name == "now";
  CUVEE_TRY(
      check_operand_count(call.name, call.operands.size() - 1, is_now ? 0 : 1, is_now ? 0 : 1));
  CUVEE_ASSIGN(const Value now, literal_operand(call, call.operands.size() - 1, Type::int64));
  if (is_now) {
    return Evaluator::constant(now);
  }
  CUVEE_ASSIGN(const std::int64_t duration, parsed_operand(call, 0, parse_duration));
  std::int64_t then = 0;
  if (__builtin_sub_overflow(now.as_integer(), duration, &then)) {
    return validation_error("The time that function ago gives does not fit a LONG");
  }
  return Evaluator::constant(Value::int64(then));
}

/// The length of the named unit, in nanoseconds.
Result<std::int64_t> parse_time_unit(std::string_view name) {
  if (equals_ignoring_case(name, "WEEKS")) {
    return 1'000'000 * milliseconds_in(CalendarUnit::week);
  }
  if (const std::optional<std::int64_t> length = nanoseconds_in_time_unit(name)) {
    return *length;
  }
  return invalid(fmt::format("'{}' is not a unit from NANOSECONDS to WEEKS", name));
}

constexpr std::int64_t millisecond_unit = 1'000'000;

/// Converts as Java's TimeUnit does: it rounds toward zero, and saturates.
std::int64_t convert_units(std::int64_t count, std::int64_t from, std::int64_t to) {
  return static_cast<std::int64_t>(
      std::clamp<__int128>(__int128{count} * from / to, INT64_MIN, INT64_MAX));
}

QueryResult<Evaluator> bind_time_convert(Call call) {
  CUVEE_ASSIGN(const std::int64_t from, parsed_operand(call, 1, parse_time_unit));
  CUVEE_ASSIGN(const std::int64_t to, parsed_operand(call, 2, parse_time_unit));
  CUVEE_TRY(convert_operands(call, "l"));
  return map_rows(std::move(call), Type::int64, [from, to](const Row& in) {
    return long_cell(convert_units(in.integer(0), from, to));
  });
}

QueryResult<Evaluator> bind_date_trunc(Call call) {
  CUVEE_ASSIGN(const CalendarUnit unit, parsed_operand(call, 0, parse_calendar_unit));
  CUVEE_ASSIGN(const std::string from_name, literal_text(call, 2, "MILLISECONDS"));
  CUVEE_ASSIGN(const std::int64_t from, parsed_operand(call, 2, parse_time_unit, from_name));
  CUVEE_ASSIGN(const absl::TimeZone zone,
               parsed_operand(call, 3, parse_zone<ZoneSyntax::zone_key>, "UTC"));
  CUVEE_ASSIGN(const std::int64_t to, parsed_operand(call, 4, parse_time_unit, from_name));
  call.operands.erase(call.operands.begin());
  CUVEE_TRY(convert_operands(call, "l"));
  return map_rows(std::move(call), Type::int64, [=](const Row& in) {
    const std::int64_t time = convert_units(in.integer(0), from, millisecond_unit);
    return long_cell(convert_units(floor_time(time, unit, zone), millisecond_unit, to));
  });
}

struct Granularity {
  CalendarUnit unit = CalendarUnit::millisecond;
  std::int32_t size = 1;
};

/// Reads "15:MINUTES", "MINUTES|15" or "MINUTES".
Result<Granularity> parse_granularity(std::string_view text) {
  const bool size_first = text.find(':') != std::string_view::npos;
  std::vector<std::string> parts = split(text, size_first ? ':' : '|');
  parts.resize(std::max<std::size_t>(parts.size(), 2), "1");
  Granularity granularity;
  const Result<CalendarUnit> unit = parse_calendar_unit(parts[size_first ? 1 : 0]);
  if (parts.size() > 2 || !unit || *unit > CalendarUnit::day ||
      !absl::SimpleAtoi(parts[size_first ? 0 : 1], &granularity.size) || granularity.size < 1) {
    return invalid(fmt::format("'{}' is not a granularity from 1:MILLISECONDS to some DAYS", text));
  }
  granularity.unit = *unit;
  return granularity;
}

QueryResult<Evaluator> bind_date_time_convert(Call call) {
  CUVEE_ASSIGN(const DateTimeFormat from, parsed_operand(call, 1, DateTimeFormat::parse));
  CUVEE_ASSIGN(const DateTimeFormat to, parsed_operand(call, 2, DateTimeFormat::parse));
  CUVEE_ASSIGN(const Granularity bucket, parsed_operand(call, 3, parse_granularity));
  absl::TimeZone zone = to.zone();
  if (call.operands.size() > 4) {
    CUVEE_ASSIGN(zone, parsed_operand(call, 4, parse_zone<ZoneSyntax::java_time>));
  }
  // Buckets that do not follow the calendar are counted from 1970.
  const bool by_calendar = to.is_pattern() || call.operands.size() > 4;
  CUVEE_TRY(convert_operands(call, from.is_pattern() ? "s" : "l"));
  const auto convert = [=](const Row& in) -> Cell {
    CUVEE_ASSIGN(std::int64_t time, from.to_milliseconds(to_string(in.value(0))));
    time = by_calendar ? floor_time(time, bucket.unit, zone, bucket.size)
                       : time - time % (bucket.size * milliseconds_in(bucket.unit));
    CUVEE_TRY(to.check_printable(time));
    return to.is_pattern() ? Value::string(to.from_milliseconds(time))
                           : Value::int64(to.count_at(time));
  };
  return map_rows(std::move(call), to.is_pattern() ? Type::string : Type::int64, convert);
}

/// Compiles a pattern from its text, which the name of a zone may follow.
Result<DatePattern> compile_pattern(std::span<const std::string_view> texts) {
  CUVEE_ASSIGN(const absl::TimeZone zone, optional_zone(texts.subspan(1)));
  return DatePattern::compile(texts[0], zone);
}

QueryResult<Evaluator> bind_to_date_time(Call call) {
  CUVEE_TRY(convert_operands(call, "lss"));
  return bind_prepared(std::move(call), Type::string, 1, 3, compile_pattern,
                       [](const DatePattern& pattern, const Row& in) -> Cell {
                         CUVEE_TRY(pattern.check_printable(in.integer(0)));
                         return Value::string(pattern.print(in.integer(0)));
                       });
}

QueryResult<Evaluator> bind_from_date_time(Call call) {
  CUVEE_TRY(convert_operands(call, "sssl"));
  return bind_prepared(std::move(call), Type::int64, 1, 3, compile_pattern,
                       [](const DatePattern& pattern, const Row& in) -> Cell {
                         CUVEE_TRY(pattern.check_parsable());
                         const Result<std::int64_t> time = pattern.parse(in.text(0));
                         return long_cell(time || in.size() < 4 ? time : in.integer(3));
                       });
}

Cell add_time(const Row& in) {
  CUVEE_ASSIGN(const CalendarUnit unit, parse_calendar_unit(in.text(0)));
  return long_cell(add_to_time(in.integer(2), unit, in.integer(1)));
}

Cell subtract_times(const Row& in) {
  CUVEE_ASSIGN(const CalendarUnit unit, parse_calendar_unit(in.text(0)));
  return long_cell(units_between(in.integer(1), in.integer(2), unit));
}

/// Binds the epoch functions. Each one's name says its direction, its unit, and what its second
/// operand does.
QueryResult<Evaluator> bind_epoch(Call call) {
  const bool to_count = call.name.starts_with("to");
  const bool rounds = call.name.ends_with("Rounded");
  std::string_view unit = call.name.substr(call.name.find("Epoch") + 5);
  unit = unit.substr(0, unit.find('s') + 1);
  const std::int64_t length = *parse_time_unit(unit);
  CUVEE_TRY(convert_operands(call, "ll"));
  return map_rows(std::move(call), Type::int64, [=](const Row& in) -> Cell {
    const std::int64_t size = in.integer_or(1, 1);
    if (size < 1) {
      return invalid("a bucket's size must be positive");
    }
    if (!to_count) {
      return long_cell(
          convert_units(convert_units(in.integer(0), size, 1), length, millisecond_unit));
    }
    return long_cell(convert_units(in.integer(0), millisecond_unit, length) / size *
                     (rounds ? size : 1));
  });
}

constexpr Function epoch_function(std::string_view name) {
  const bool has_size = !name.ends_with('s');
  const std::string_view usages[] = {"(count)", "(count, size)", "(millis)", "(millis, size)"};
  const std::size_t count = has_size ? 2 : 1;
  return {name, count, count, bind_epoch, false, usages[(name[0] == 't' ? 2 : 0) + count - 1]};
}

}  // namespace

std::span<const Function> time_functions() {
  using In = const Row&;
  static constexpr Function functions[] = {
      {"now", 1, any_number, bind_clock, false, "() The broker's time when the query began."},
      {"ago", 1, any_number, bind_clock, false, "('duration') Such as `'PT1H'` or `'P7D'`."},
      {"dateTrunc", 2, 5, bind_date_trunc, false,
       "('unit', time[, 'input unit'[, 'zone'[, 'output unit']]]) Weeks begin on Monday."},
      {"dateTimeConvert", 4, 5, bind_date_time_convert, false,
       "(time, 'input format', 'output format', 'granularity'[, 'zone'])"},
      {"timeConvert", 3, 3, bind_time_convert, false, "(time, 'input unit', 'output unit')"},
      {"toDateTime", 2, 3, bind_to_date_time, true, "(millis, pattern[, zone])"},
      {"fromDateTime", 2, 4, bind_from_date_time, true, "(text, pattern[, zone[, default]])"},
      by_row("timestampAdd", "sll>l", "(unit, count, millis)", add_time, "dateAdd"),
      by_row("timestampDiff", "sll>l", "(unit, from, to) Whole units.", subtract_times, "dateDiff"),
      by_row("toTimestamp", "l>t", "(millis)", [](In in) { return long_cell(in.integer(0)); }),
      by_row("fromTimestamp", "t>l", "(timestamp)", [](In in) { return long_cell(in.integer(0)); }),
      by_row("extract", "sl>i", "(field FROM millis)",
             [](In in) {
               return long_cell(calendar_field(in.text(0), in.integer(1), absl::UTCTimeZone()));
             }),
      field_function("year"),
      field_function("yearOfWeek", "yow"),
      field_function("quarter"),
      field_function("month", "monthOfYear"),
      field_function("week", "weekOfYear"),
      field_function("dayOfYear", "doy"),
      field_function("dayOfMonth", "day"),
      field_function("dayOfWeek", "dow"),
      field_function("hour"),
      field_function("minute"),
      field_function("second"),
      field_function("millisecond"),
  };
  return functions;
}

std::span<const Function> epoch_functions() {
  static constexpr Function functions[] = {
      epoch_function("toEpochSeconds"),         epoch_function("toEpochSecondsRounded"),
      epoch_function("toEpochSecondsBucket"),   epoch_function("fromEpochSeconds"),
      epoch_function("fromEpochSecondsBucket"), epoch_function("toEpochMinutes"),
      epoch_function("toEpochMinutesRounded"),  epoch_function("toEpochMinutesBucket"),
      epoch_function("fromEpochMinutes"),       epoch_function("fromEpochMinutesBucket"),
      epoch_function("toEpochHours"),           epoch_function("toEpochHoursRounded"),
      epoch_function("toEpochHoursBucket"),     epoch_function("fromEpochHours"),
      epoch_function("fromEpochHoursBucket"),   epoch_function("toEpochDays"),
      epoch_function("toEpochDaysRounded"),     epoch_function("toEpochDaysBucket"),
      epoch_function("fromEpochDays"),          epoch_function("fromEpochDaysBucket"),
  };
  return functions;
}

}  // namespace cuvee
