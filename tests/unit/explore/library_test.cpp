#include <gmock/gmock.h>

#include <set>

#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/sql/parser.h"
#include "sim/explore/generate.h"
#include "sim/explore/queries/signatures.h"

namespace cuvee::sim {
namespace {

/// The library's entries that no query has called yet.
class UncalledEntries {
 public:
  UncalledEntries() {
    for (const FunctionFamily& family : function_families()) {
      for (const Function& function : family.functions) {
        names.emplace(function.name);
      }
    }
    for (const AggregateFunction& function : aggregate_functions()) {
      names.emplace(function.name);
    }
  }

  /// Reads the outermost SELECT, which is enough for every entry to come up.
  void strike_out(const ast::Query& query) {
    for (const ast::SelectItem& item : query.body.items) {
      strike_out(item.expression);
    }
    for (const std::optional<ast::Node>& clause : {query.body.where, query.body.having}) {
      strike_out(clause.value_or(ast::Node()));
    }
    if (query.body.from && query.body.from->query) {
      strike_out(*query.body.from->query);
    }
  }

  std::set<std::string> names;

 private:
  void strike_out(const ast::Node& node) {
    if (node.kind != ast::Node::Kind::call) {
      return;
    }
    const std::string name = node.op == Op::none ? node.name : std::string(spelling_of(node.op));
    if (const auto* aggregate = read_aggregate_name(name).function) {
      names.erase(std::string(aggregate->name));
    } else if (const auto function = find_function(name, node.operands.size())) {
      names.erase(std::string((*function)->name));
    }
    for (const ast::Node& operand : node.operands) {
      strike_out(operand);
    }
  }
};

TEST(Library, ExploreDrawsEveryEntryInBothDialects) {
  UncalledEntries single_stage;
  UncalledEntries multi_stage;
  for (std::uint64_t seed = 0;
       seed < 10'000 && !(single_stage.names.empty() && multi_stage.names.empty()); ++seed) {
    for (const Step& step : generate_scenario(seed).scenario.steps) {
      const auto* query = std::get_if<QueryStep>(&step.action);
      if (query == nullptr || query->model.empty()) {
        continue;
      }
      const QueryResult<Statement> statement = parse_statement(query->sql);
      ASSERT_TRUE(statement) << query->sql;
      const bool is_multi_stage = query->options.contains("useMultistageEngine") ||
                                  query->sql.find("useMultistageEngine") != std::string::npos;
      (is_multi_stage ? multi_stage : single_stage).strike_out(statement->query);
    }
  }
  constexpr const char* advice =
      "Name the entry's parameters as others do, or give their literals in "
      "sim/explore/queries/signatures.cpp.";
  EXPECT_THAT(single_stage.names, testing::IsEmpty()) << advice;
  EXPECT_THAT(multi_stage.names, testing::IsEmpty()) << advice;
}

const Signature& signature_of(std::span<const Signature> all, const std::string& name) {
  return *std::ranges::find(all, name, [](const Signature& entry) { return entry.names[0]; });
}

TEST(Library, ASignatureIsReadFromTheEntrysUsage) {
  const Signature& extract = signature_of(function_signatures(), "regexpExtract");
  EXPECT_EQ(extract.required, 2);
  ASSERT_EQ(extract.parameters.size(), 4);
  EXPECT_FALSE(extract.parameters[0].must_be_literal());
  EXPECT_TRUE(extract.parameters[1].must_be_literal());

  const Signature& left = signature_of(function_signatures(), "leftSubStr");
  EXPECT_THAT(left.names, testing::ElementsAre("leftSubStr", "left"));
  EXPECT_EQ(left.parameters.at(1).letter, 'i');

  EXPECT_EQ(signature_of(aggregate_signatures(), "mode").parameters.at(1).literals,
            (std::vector{Value::string("MIN"), Value::string("MAX"), Value::string("AVG")}));
}

}  // namespace
}  // namespace cuvee::sim
