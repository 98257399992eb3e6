#pragma once

#include <string_view>

namespace cuvee::sim {

/// What `cuvee up` serves when it is given no file.
inline constexpr std::string_view sample_federation = R"(
config:
  # So that a lost cluster is reported after 4 s, where Pinot's default takes 30 s.
  zk.client.session.timeout.ms: 4000
clusters:
  east:
    tables:
      sales_east:
        columns: {city: STRING, wine: STRING, revenue: LONG, sold_at: TIMESTAMP}
        rows:
          - [Boston, red, 40, 2025-03-01T10:00:00Z]
          - [New York, white, 35, 2025-03-01T15:30:00Z]
          - [New York, red, 25, 2025-03-02T09:15:00Z]
  west:
    servers: 2
    tables:
      sales_west:
        columns: {city: STRING, wine: STRING, revenue: LONG, sold_at: TIMESTAMP}
        rows:
          - [Portland, red, 80, 2025-03-01T18:00:00Z]
          - [Seattle, rosé, 30, 2025-03-01T21:45:00Z]
          - [San Francisco, white, 60, 2025-03-02T17:20:00Z]
          - [San Francisco, red, 30, 2025-03-03T19:05:00Z]
        segments: 2
        replicas: 2
  apac:
    tables:
      sales_apac:
        columns: {city: STRING, wine: STRING, revenue: LONG, sold_at: TIMESTAMP}
        rows:
          - [Sydney, white, 150, 2025-03-01T02:00:00Z]
          - [Tokyo, red, 250, 2025-03-03T04:40:00Z]
logical_tables:
  sales: [sales_east, sales_west, sales_apac]
)";

}  // namespace cuvee::sim
