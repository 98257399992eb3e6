#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/helix/record.h"
#include "broker/helix/segment_metadata.h"
#include "broker/wire/broker_response.h"
#include "sim/check/checker.h"

namespace cuvee::sim {

/// As it goes between a broker and a server.
[[nodiscard]] std::string story_frame(const std::string& payload);

/// Tells a checker a run that never happened, with a broker that does whatever the test says.
///
/// east/broker1 has the remote west. The logical table `sales` is east's e_0 (1, 2) and e_1 (4),
/// and west's w_0 (8). Every table has one column, `n`, which is also its time in days. A table
/// whose name begins with "keyed" is an upsert table with the key `n`.
class Story {
 public:
  /// One request and its reply.
  struct Asked {
    std::string table;  ///< "east/e_OFFLINE".
    std::vector<std::string> segments;
    std::string server = "server1";
    bool is_counted = true;   ///< The broker merges the reply.
    std::size_t skipped = 0;  ///< Segments that the server silently did not read.
    std::optional<int> boundary;
    std::string leaf = {};  ///< Of a multi-stage query, such as "0:sales".
    /// The values in the server's copy of its first segment, if that is not the copy it should
    /// have.
    std::vector<std::int64_t> copy = {};
    std::vector<std::string> read_unasked = {};
    std::vector<std::string> held = {};  ///< Segments that are not read, and whose keys hide rows.
  };

  struct Told {
    ClientQuery question = {"SELECT SUM(n) FROM sales",
                            "",
                            {{"enableMultiClusterRouting", "true"}},
                            "SELECT TOTAL(n) FROM sales"};
    std::vector<Asked> asked;
    std::vector<std::vector<std::int64_t>> rows;
    std::vector<int> errors;
    Duration takes = 5ms;
    Duration paused{};  ///< A part of `takes`.
    /// The leaves that prune or spare something. Those that only ask follow from `asked`.
    std::vector<LeafClaim> leaves = {};
    /// Changes the response before the client gets it.
    std::function<void(BrokerResponse&)> amend = {};
  };

  Story();

  void load(const std::string& table, const std::string& segment, std::vector<std::int64_t> values,
            bool is_online = true);
  void drift(const std::string& table, const std::string& segment, std::vector<std::int64_t> values,
             const std::string& server);
  void set_online(const std::string& table, const std::string& segment, bool is_online);
  void set_replicas(const std::string& table, const std::string& segment, int replicas);
  void replace(const std::string& table, const std::string& older, const std::string& newer,
               LineageState state);
  void define(const std::string& logical, const std::map<std::string, bool>& members);
  void write(const std::string& cluster, const std::string& path, const Record& record);
  /// The broker hears from both ZooKeepers meanwhile, unless west is silent.
  void wait(Duration duration);

  /// The one violation that the query causes, as "invariant: summary", or "" for none.
  std::string tell(const Told& told);
  /// The same for whatever has been reported since the last call.
  std::string verdict();

  Instant now{};
  Checker checker;
  bool is_west_silent = false;
  /// The invariants that verdict() leaves out. Most stories flag an answer without staging a cause.
  std::set<Invariant> ignored = {Invariant::flagged_for_a_reason, Invariant::available};

 protected:
  ScanClaim scan_of(const Asked& asked, std::int64_t request_id);

 private:
  struct StoredSegment {
    std::int64_t rows = 0;
    bool is_online = true;
    int replicas = 1;
    /// The checksum of each drifted copy by its server, and that of all others under "".
    std::map<std::string, std::int64_t> crcs = {};
  };

  void publish(const std::string& table);
  void claim_leaves(const Told& told, std::int64_t query_id, BrokerResponse& response);
  Metadata exchange(const Asked& asked, const std::string& query_id);

  std::map<std::string, std::map<std::string, StoredSegment>> tables_;
  std::int64_t next_id_ = 1;
  std::size_t reported_ = 0;
};

}  // namespace cuvee::sim
