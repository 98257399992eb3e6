#include "sim/check/invariants/settings.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"
#include "broker/wire/request.h"
#include "sim/check/model/cluster_picture.h"
#include "sim/check/record/tokens.h"

namespace cuvee::sim::check {
namespace {

using Summary = std::optional<std::string>;

/// A request's timeout is rounded up to milliseconds.
constexpr Duration timeout_rounding = 2ms;

/// The LIMIT of a single-stage query, if it is a plain number.
std::optional<std::int64_t> written_limit(const std::string& sql) {
  const std::vector<SqlToken> tokens = split_sql(sql);
  const std::size_t at = find_outer(tokens, "LIMIT") + 1;
  std::int64_t limit = 0;
  const bool is_plain = at < tokens.size() && absl::SimpleAtoi(tokens[at].text, &limit) &&
                        (at + 1 == tokens.size() || tokens[at + 1].kind == SqlToken::Kind::word);
  return is_plain ? std::optional(limit) : std::nullopt;
}

/// Names the option or key that forbids the query, if one does.
Summary find_forbidding_option(const SettingsCase& run) {
  const Intent& intent = run.answer.intent;
  const auto has = [&](std::string_view name) { return intent.options.contains(to_lower(name)); };
  if (intent.is_true("getCursor")) {
    return "getCursor";
  }
  if (const std::string routing = to_lower(intent.option("enableMultiClusterRouting"));
      !routing.empty() && routing != "true" && routing != "false") {
    return "enableMultiClusterRouting";
  }
  if (run.number_option("timeoutMs") == 0) {
    return "timeoutMs";
  }
  if (!run.is_multi_stage()) {
    const char* key = "pinot.broker.query.response.limit";
    const std::optional<std::int64_t> most = run.keys.number(key);
    const bool is_over = most && intent.shape == Intent::Shape::one_table &&
                         written_limit(run.query.question.sql) > most;
    return is_over ? Summary(key) : std::nullopt;
  }
  for (const char* name :
       {"multiStageLeafLimit", "liteModeLeafStageLimit", "liteModeLeafStageFanOutAdjustedLimit"}) {
    if (has(name)) {
      return name;
    }
  }
  const char* key = "pinot.multistage.engine.enabled";
  return run.keys.flag(key, true) ? std::nullopt : Summary(key);
}

std::string catalog_name(const TableInForce& table) {
  return table.logical != nullptr ? table.logical->name
                                  : std::string(raw_table_name(table.members[0]->name));
}

/// Names the setting under which the query may not read its table, if there is one.
Summary find_forbidding_config(const SettingsCase& run, const CurrentRecords& records) {
  const Intent& intent = run.answer.intent;
  const TableInForce& table = *run.table;
  const std::string name = catalog_name(table);
  if (intent.asks_remotes && table.logical == nullptr) {
    return "enableMultiClusterRouting";
  }
  if (name != raw_table_name(intent.full_table()) &&
      !run.keys.flag("enable.case.insensitive", true)) {
    return "enable.case.insensitive";
  }
  const auto is_foreign = [&](const std::string& resource, const std::string& tenant) {
    const BrokerFacts& facts = run.answer.facts;
    const auto& instances = run.answer.history.at(facts.cluster).instances;
    const auto own = instances.find(facts.joins_as);
    const auto has_tag = [&](const InstanceStatus& status) {
      return std::ranges::count(status.tags, broker_tag(tenant)) > 0;
    };
    // The first test spares the decoding of records for nearly every query.
    if (own != instances.end() && own->second.ever(run.answer.window, has_tag)) {
      return false;
    }
    const Result<bool> is_served =
        ClusterPicture{records, facts.cluster}.is_served_by(facts, resource, tenant);
    return is_served && !*is_served;
  };
  if (table.logical != nullptr && is_foreign(name, table.logical->broker_tenant)) {
    return "brokerTenant";
  }
  for (const TableConfig* member : table.members) {
    if (table.logical == nullptr && is_foreign(member->name, member->broker_tenant)) {
      return "tenants.broker";
    }
    if (!intent.option("sampler").empty() && !run.answer.is_flagged &&
        std::ranges::count(member->samplers, intent.option("sampler")) > 0) {
      return "tableSamplers";
    }
  }
  return std::nullopt;
}

/// The query may spell the name of such a table exactly, and that may lie in another database.
bool has_namesake(const SettingsCase& run) {
  const std::string name = catalog_name(*run.table);
  return std::ranges::any_of(run.answer.history.at(run.answer.facts.cluster).tables,
                             [&](const auto& table) {
                               const std::string_view other = raw_table_name(table.first);
                               return other != name && equals_ignoring_case(other, name);
                             });
}

Summary check_refusals(const SettingsCase& run, const CurrentRecords& records) {
  const BrokerResponse& response = run.answer.response;
  if (response.errors.empty() || response.rows || !run.answer.exchanges.empty()) {
    Summary setting = find_forbidding_option(run);
    if (!setting && run.table) {
      setting = find_forbidding_config(run, records);
    }
    return setting ? Summary(fmt::format("it is not refused, although {} forbids it", *setting))
                   : std::nullopt;
  }
  if (run.table && run.table->logical == nullptr &&
      response.errors[0].code == ErrorCode::table_does_not_exist &&
      run.keys.flag("enable.case.insensitive", true) && !run.is_multi_stage() &&
      database_of(catalog_name(*run.table)) == run.answer.intent.database && !has_namesake(run)) {
    return fmt::format("it does not find {}, although names match in any case",
                       catalog_name(*run.table));
  }
  return std::nullopt;
}

/// The query's option wins over its table's config, and that over the broker's key. Of the halves
/// of a hybrid table, the longer timeout wins.
std::optional<Duration> due_timeout(const SettingsCase& run) {
  std::optional<std::int64_t> milliseconds = run.number_option("timeoutMs");
  if (!milliseconds && run.table) {
    for (const QueryConfig* config : run.table->query_configs()) {
      milliseconds = std::max(milliseconds, config->timeout_ms);
    }
    milliseconds =
        milliseconds.value_or(run.keys.number("pinot.broker.timeoutMs").value_or(10'000));
  }
  return milliseconds && *milliseconds < INT32_MAX ? std::optional<Duration>(1ms * *milliseconds)
                                                   : std::nullopt;
}

/// The limits of the first level that has any: the options, the table, or the broker.
ResponseSizeLimits due_size_limits(const SettingsCase& run, const Exchange& exchange) {
  const ResponseSizeLimits of_options{run.number_option("maxServerResponseSizeBytes"),
                                      run.number_option("maxQueryResponseSizeBytes")};
  if (of_options.is_set()) {
    return of_options;
  }
  const auto member = std::ranges::find(run.table->members, exchange.table, &TableConfig::name);
  if (run.table->logical != nullptr || member != run.table->members.end()) {
    const QueryConfig& own =
        run.table->logical != nullptr ? run.table->logical->query : (*member)->query;
    if (own.response_size.is_set()) {
      return own.response_size;
    }
  }
  return {parse_data_size(run.keys.text("pinot.broker.max.server.response.size.bytes")),
          parse_data_size(run.keys.text("pinot.broker.max.query.response.size.bytes"))};
}

Summary check_size_limit(const SettingsCase& run, const Exchange& exchange) {
  const auto& options = exchange.request->query.options;
  const auto option = options.find("maxServerResponseSizeBytes");
  std::int64_t sent = 0;
  std::ignore = option != options.end() && absl::SimpleAtoi(option->second, &sent);
  const auto [server_bytes, query_bytes] = due_size_limits(run, exchange);
  std::int64_t least = server_bytes.value_or(0);
  std::int64_t most = least;
  if (!server_bytes && query_bytes) {
    // The limit is divided among the first requests. Without second ones, those are all of them.
    std::size_t segments = 0;
    bool are_read_as_asked = true;  // An upsert table's servers may count more.
    for (const Exchange& each : run.answer.exchanges) {
      segments += each.segments.size();
      are_read_as_asked =
          are_read_as_asked && std::cmp_equal(each.stats.segments, each.segments.size());
    }
    const bool has_only_first_requests =
        are_read_as_asked && !run.answer.is_flagged &&
        !run.answer.faults.any_between(always, never) &&
        std::cmp_equal(segments, run.answer.response.statistics.segments_queried);
    least = has_only_first_requests ? *query_bytes / std::ssize(run.answer.exchanges) : 1;
    most = std::max<std::int64_t>(has_only_first_requests ? least : *query_bytes, 1);
  }
  if (sent < least || sent > most) {
    return fmt::format("it lets {} send {} bytes, where the settings give {}", exchange.server,
                       option != options.end() ? option->second : "any number of",
                       most > 0 ? std::to_string(most) : "no limit");
  }
  return std::nullopt;
}

Summary check_request(const SettingsCase& run, const Exchange& exchange,
                      std::optional<Duration> timeout) {
  const Intent& intent = run.answer.intent;
  const InstanceRequest& request = *exchange.request;
  if (const std::string id = intent.client_id.value_or(run.query.id);
      request.correlation_id != id) {
    return fmt::format("its request has the correlation id '{}', not '{}'", request.correlation_id,
                       id);
  }
  // A request's own field can turn tracing on beside an option that is false.
  if (request.trace != intent.is_true("trace") &&
      (!request.trace || intent.option("trace").empty())) {
    return request.trace ? "it has servers trace it unasked" : "it does not have servers trace it";
  }
  const Duration given = exchange.sent + exchange.timeout - run.answer.began;
  if (timeout && std::chrono::abs(given - *timeout) > timeout_rounding) {
    return fmt::format("it gives {} until {} after its start, and its timeout is {}",
                       exchange.server, to_string(given), to_string(*timeout));
  }
  return run.table ? check_size_limit(run, exchange) : std::nullopt;
}

Summary check_response(const SettingsCase& run) {
  const Intent& intent = run.answer.intent;
  const BrokerResponse& response = run.answer.response;
  if (response.errors.empty() && response.rows.has_value() == intent.drops_rows) {
    return intent.drops_rows ? "it has rows, although dropResults is set"
                             : "it has neither rows nor an exception";
  }
  const bool has_replies = response.errors.empty() && response.statistics.segments_queried > 0;
  if (has_replies && response.trace_info.empty() == run.answer.exchanges.back().request->trace) {
    return response.trace_info.empty() ? "it lacks the servers' traces" : "it has traces unasked";
  }
  if (!response.multi_stage || !response.rows) {
    return std::nullopt;
  }
  if (response.statistics.groups_limit_reached && intent.is_true("errorOnNumGroupsLimit")) {
    return "it has rows, although errorOnNumGroupsLimit is set and the limit was reached";
  }
  for (const auto& [option, key, reached] :
       {std::tuple("maxRowsInJoin", "pinot.query.join.max.rows",
                   response.multi_stage->max_rows_in_join),
        std::tuple("maxRowsInWindow", "pinot.query.window.max.rows",
                   response.multi_stage->max_rows_in_window)}) {
    const std::int64_t most =
        run.number_option(option).value_or(run.keys.number(key).value_or(1 << 20));
    if (reached > most) {
      return fmt::format("it has rows, although a step had {} and {} is {}", reached, option, most);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> SettingsCase::number_option(std::string_view name) const {
  std::int64_t number = 0;
  return absl::SimpleAtoi(answer.intent.option(name), &number) ? std::optional(number)
                                                               : std::nullopt;
}

bool SettingsCase::switch_option(std::string_view name, std::string_view key) const {
  return answer.intent.option(name).empty() ? keys.flag(key) : answer.intent.is_true(name);
}

void SettingsCheck::on_end(const QueryRecord& query) {
  if (!std::ranges::all_of(*query.exchanges, &Exchange::is_whole)) {
    on_trouble();
  }
}

std::optional<std::string> SettingsCheck::on_answer(const AnswerCase& answer,
                                                    const QueryRecord& query) {
  // Every broker has this key, so without it the checker has not been told the settings.
  if (!query.settings || query.settings->text("pinot.cluster.name").empty()) {
    return std::nullopt;
  }
  const SettingsCase run{answer, query, *query.settings, find_table_in_force(answer, records_)};
  if (Summary summary = check_refusals(run, records_)) {
    return summary;
  }
  // A pause of the broker can come between the start of a query and the setting of its deadline.
  const std::optional<Duration> timeout =
      records_.is_known(answer.broker, answer.facts.cluster, answer.began) ? due_timeout(run)
                                                                           : std::nullopt;
  for (const Exchange& exchange : answer.exchanges) {
    if (Summary summary = check_request(run, exchange, timeout)) {
      return summary;
    }
  }
  for (const auto check : {check_response, check_rewrites}) {
    if (Summary summary = check(run)) {
      return summary;
    }
  }
  if (Summary summary = check_pruning_done(run, records_)) {
    return summary;
  }
  return check_fixed_replicas(run);
}

std::optional<std::string> SettingsCheck::check_fixed_replicas(const SettingsCase& run) {
  const AnswerCase& answer = run.answer;
  if (has_had_trouble_ || !run.table || answer.is_flagged ||
      answer.response.statistics.segments_pruned_by_broker > 0) {
    return std::nullopt;
  }
  std::optional<bool> of_table;
  for (const TableConfig* member : run.table->members) {
    of_table = std::max(of_table, member->uses_fixed_replica);
  }
  const bool is_fixed =
      of_table && answer.intent.option("useFixedReplica").empty()
          ? *of_table
          : run.switch_option("useFixedReplica", "pinot.broker.use.fixed.replica");
  std::size_t asked = 0;
  for (const Exchange& exchange : answer.exchanges) {
    asked += exchange.segments.size();
  }
  if (!is_fixed || std::cmp_not_equal(asked, answer.response.statistics.segments_queried)) {
    return std::nullopt;
  }
  for (const Exchange& exchange : answer.exchanges) {
    FixedChoice& choice = choices_[{answer.broker, exchange.cluster}];
    if (choice.servers.empty() ||
        !records_.is_known(answer.broker, exchange.cluster, choice.since)) {
      choice = {answer.began};
    }
    for (const std::string& segment : exchange.segments) {
      const std::string& before =
          choice.servers.try_emplace({exchange.table, segment}, exchange.server).first->second;
      if (before != exchange.server) {
        return fmt::format("its replicas are fixed, but it asks {} for {}, and not {} as before",
                           exchange.server, segment, before);
      }
    }
  }
  return std::nullopt;
}

void add_default_limit(const BrokerSettings& keys, const Intent& intent, ClientQuery& question) {
  if (question.model.empty() || intent.shape != Intent::Shape::one_table) {
    return;
  }
  const auto may_limit = [](const std::string& sql) {
    const std::string lower = to_lower(sql);
    return lower.find("limit") != std::string::npos || lower.find("fetch") != std::string::npos;
  };
  const std::int64_t limit = keys.number("pinot.broker.default.query.limit").value_or(-1);
  if (limit != 0 && !may_limit(question.model) && !may_limit(question.sql) &&
      question.model.find(';') == std::string::npos) {
    question.model += fmt::format("\nLIMIT {}", limit < 0 ? 10 : limit);
  }
}

}  // namespace cuvee::sim::check
