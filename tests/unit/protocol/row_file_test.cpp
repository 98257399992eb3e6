#include "fakes/rows/row_file.h"

#include <gmock/gmock.h>

#include "broker/base/gzip.h"
#include "broker/base/json.h"
#include "broker/data/json_cell.h"

namespace cuvee {
namespace {

using testing::HasSubstr;

const Schema wines{"wines",
                   {{"id", Type::int32}, {"wine_name", Type::string}, {"price", Type::float64}}};
const std::string wine_rows = R"(1 "Red, dry" 12.5 | 2 "two\nlines" null | 3 "007" 1234.0)";

/// The cells as JSON, or the error.
std::string shown(const Result<Batch>& batch) {
  if (!batch) {
    return batch.error().message;
  }
  std::string text;
  for (std::size_t row = 0; row < batch->row_count(); ++row) {
    text += row == 0 ? "" : " |";
    for (const Value& value : batch->row(row)) {
      text += (text.empty() ? "" : " ") + to_json_text(value);
    }
  }
  return text;
}

/// A file of one column, with a cell on each line.
std::string shown_column(Type type, const std::string& cells) {
  return shown(read_row_file("c\n" + cells, {"t", {{"c", type}}}, {.delimiter = '\t'}));
}

TEST(RowFiles, UntidyFilesGiveTheRowsOfACleanOne) {
  const std::string clean =
      "id,wine_name,price\n1,\"Red, dry\",12.5\n2,\"two\nlines\",\n3,007,1234\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean) {
    utf16 += {letter, '\0'};
  }
  const std::string files[] = {
      clean,
      gzip(clean),
      utf16,
      "\xEF\xBB\xBF" + clean,
      "id,wine_name,price\r\n1,\"Red, dry\",12.5\r\n2,\"two\r\nlines\",\r\n3,007,1234",
      "id,wine_name,price\r1,\"Red, dry\",12.5\r2,\"two\rlines\",\r3,007,1234\r",
      ("\nid, wine_name, price,\n\n1, \"Red, dry\" , 12.5,\n,,\n  "
       "\n2,\"two\nlines\",NULL\n3,007,1234,,\n\n"),
      "id;wine_name;price\n1;Red, dry;12,5\n2;\"two\nlines\";\n3;007;1.234\n",
      "id\twine_name\tprice\n1.0\tRed, dry\t12.50\n+2\t\"two\nlines\"\t\n3\t007\t1,234\n",
      "PRICE|Wine Name|note|Id\n12.5|Red, dry|5\" cork|1\nN/A|\"two\nlines\"||2\n1.234e3|007||3\n",
      "[draft] Our \"best wines, by price\nprice\n\n" + clean,
      "Exported by,Sales,today\n" + clean,
      ",Wines,\n" + clean,
      ("\"Note\nfree, text\",id,\"Wine\r\nName\",price\u00A0\n"
       ",1,\"Red, dry\",12.5\n,2,\"two\nlines\",\n,3,007,1234"),
      clean + "\xEF\xBB\xBF\"id\",wine_name,price\n",
      "id,wine_name,price\n1,\"Red, dry\",12.5\nid,wine_name,price\n2,\"two\nlines\",\n3,007,1234",
      R"([{"id": 1, "wine_name": "Red, dry", "price": 12.5}, {"id": 2, "wine_name": "two\nlines"},
          {"PRICE": "1234", "other": {"a": [1]}, "wine_name": "007", "id": 3.0}])",
      "[1, \"Red, dry\", 12.5]\r\n\r\n[2, \"two\\nlines\", null]\r\n[\"3\", \"007\", [1234]]",
      gzip(
          "{\"id\": 1,\n \"wine_name\": \"Red, dry\", \"price\": 12.5}\n"
          R"({"id": 2, "wine_name": "two\u000alines", "price": null}{"id":3,"wineName":"007","price":1234})"),
  };
  for (const std::string& file : files) {
    EXPECT_EQ(shown(read_row_file(file, wines)), wine_rows) << file;
  }
}

TEST(RowFiles, AFaultIsNamedWithItsLine) {
  const std::string header = "Title\nid,wine_name,price\n1,\"a\nb\",2\n";
  const std::pair<std::string, std::string> cases[] = {
      {header + "x,b,1", "line 5: column 'id' (INT): 'x' is not a number"},
      {header + "1.5,b,1", "line 5: column 'id' (INT): '1.5' is not a whole number"},
      {header + "3000000000,b,1", "line 5: column 'id' (INT): '3000000000' is out of the range"},
      {header + "2,b,1e999", "line 5: column 'price' (DOUBLE): '1e999' is out of the range"},
      {header + "2,Red, dry,1",
       "line 5: the row has 4 cells, but the header has no name for cell 4"},
      {header + "2,b", "line 5: the row has 2 cells, but the header has 3"},
      {header + "2,\"b,1\n3,c,1", "line 5: a quoted cell is never closed"},
      {header + "2,\"b,1\n3,\"c\",1",
       "line 6: text follows the quote that closes a cell of the row from line 5"},
      {header + "2,ros\xE9,1", "line 5: the text is not UTF-8"},
      {"id,name,price\n", "line 1: the header lacks column 'wine_name'; it has [id, name, price]"},
      {"id,wine_name,price,ID\n", "line 1: the header names column 'id' twice"},
      {"1,a,2\n", "line 1: no header names any of the columns id, wine_name, price"},
      {"[1, \"a\", 2]\n[2, \"b\"]", "line 2: the row has 2 values, but there are 3 columns"},
      {"[[1, \"a\", 2],\n[true, \"b\", 2]]", "line 2: row 2: column 'id' (INT): 'true' is not"},
      {"[[1, \"a\", 2],\n[2, \"b\", 2]", "line 2: the array of rows is never closed"},
      {"[[1, \"a\", 2],\n[2, \"b\", 2],", "line 2: the array of rows is never closed"},
      {"{\"id\": 1}\n{\"id\": 2,,}", "line 2: not valid JSON: syntax error"},
      {"[\n{\"id\": 1,\n\"price\": NaN}]", "line 3: not valid JSON: syntax error"},
      {"[\n{\"id\": 1,\n\"price\": \"dear\"}]", "line 3: row 1: column 'price'"},
      {R"({"rows": [{"id": 1}]})", "line 1: no row has any of the columns id, wine_name, price"},
      {"1,a,2\nid,wine_name,price\n", "line 1: this could be a row, but stands above the header"},
      {"1,a,\nid,wine_name,price\n", "line 1: this could be a row"},
      {"Title\n1,,\nid,wine_name,price\n", "line 2: this could be a row"},
      {"id,\"wine\nname\",price\nx,a,1", "line 3: column 'id'"},
      {"id,wine_name,price,\n1,a,1,234",
       "line 2: the row has 4 cells, but the header has no name for cell 4"},
      {header + "wine_name,id,price", "line 5: this looks like a second header"},
      {header + "ID,Wine Name,Price", "line 5: this looks like a second header"},
      {"id,wine_name,price\r1,a,2\r2,ros\xE9,1", "line 3: the text is not UTF-8"},
      {std::string("i\0d\0", 4), "line 1: the text is not UTF-8"},
      {R"([{"id": 1}, {"id": 2}, {"id": 3}] [{"id": 4}])", "line 1: an array of rows must be all"},
      {"id,wine_name,price,x\n1,a,2,\nwine_name,id,price,y",
       "line 3: this looks like a second header"},
      {R"([["price", "id", "wine_name"]])", "line 1: row 1: this looks like a header"},
      {gzip(gzip("id\n1\n")), "line 1: this is gzipped twice"},
      {"PK\3\4\xE9", "line 1: this is a spreadsheet or a zip archive"},
      {std::string("\xFF\xFE\n\0\0\xD8", 6), "line 2: the text is not UTF-8"},
      {R"({"id": 1, "name": "a", "price": 2})", "line 1: no row has column 'wine_name'"},
      {R"({"id": 1, "ID": 2})", "line 1: column 'id' is given twice"},
      {R"({"id": [1, 2]})", "line 1: column 'id' (INT): it takes one value, not a list of 2"},
  };
  for (const auto& [file, error] : cases) {
    EXPECT_THAT(shown(read_row_file(file, wines)), testing::StartsWith(error)) << file;
  }
}

TEST(RowFiles, BooleansNumbersAndBytesHaveTheirUsualSpellings) {
  EXPECT_EQ(shown_column(Type::boolean, "TRUE\nno\nY\n0\nOn"),
            "true | false | true | false | true");
  EXPECT_THAT(shown_column(Type::boolean, "maybe"), HasSubstr("neither true nor false"));
  EXPECT_EQ(shown_column(Type::int64, "1,234\n1 234 567\n\u22125\n1e3\n9007199254740993.0"),
            "1234 | 1234567 | -5 | 1000 | 9007199254740993");
  EXPECT_EQ(shown_column(Type::float64, "1.234\n-0.0\nNaN\n-Infinity\n.5"),
            R"(1.234 | 0.0 | null | "-Infinity" | 0.5)");
  EXPECT_EQ(shown_column(Type::float64, "1.234,5\n0,125\n1,234"), "1234.5 | 0.125 | 1.234");
  EXPECT_EQ(shown_column(Type::decimal, "12.50\n12,345,678,901,234,567,890.5"),
            R"("12.5" | "12345678901234567890.5")");
  EXPECT_EQ(shown_column(Type::bytes, "0xCAFE\n00"), R"("cafe" | "00")");
  EXPECT_EQ(shown_column(Type::string, "NULL\nNA\nNO"), R"("NULL" | "NA" | "NO")");
  EXPECT_EQ(shown_column(Type::int32_array, "1; 2;;3\n[4, null]\n[]"), "[1,2,3] | [4] | null");
  EXPECT_EQ(shown_column(Type::float64_array, "1,5;2,5\n1.234"), "[1.5,2.5] | [1234.0]");
  EXPECT_EQ(shown_column(Type::int32, "1\n\"\"\n\n2"), "1 | null | 2");
}

TEST(RowFiles, DatesHaveTheirUsualSpellings) {
  for (const char* day :
       {"2024-01-31", "2024/1/31", "2024.01.31", "31/01/2024", "1/31/2024", "31.1.2024",
        "31 Jan 2024", "31-JAN-2024", "January 31, 2024", "1706659200000"}) {
    EXPECT_EQ(shown_column(Type::timestamp, day), R"("2024-01-31 00:00:00.0")") << day;
  }
  for (const char* time :
       {"2024-01-31T15:04:00Z", "2024-01-31 16:04:00+01:00", "1/31/2024 3:04 PM",
        "2024/01/31 15:04", "2024-01-31 15:04:00 UTC", "Wed, 31 Jan 2024 15:04:00 GMT",
        "20240131T150400Z", "2024-01-31T15:04:00,0", "1/31/2024, 3:04:00\u202FPM"}) {
    EXPECT_EQ(shown_column(Type::timestamp, time), R"("2024-01-31 15:04:00.0")") << time;
  }
  EXPECT_THAT(shown_column(Type::timestamp, "2023-02-29"), HasSubstr("is not a date"));
}

TEST(RowFiles, WhatIsAmbiguousIsSettledByItsColumnOrRefused) {
  EXPECT_THAT(shown_column(Type::timestamp, "01/02/2024\n13/02/2024"), HasSubstr("2024-02-01"));
  EXPECT_THAT(shown_column(Type::timestamp, "01/02/2024\n02/13/2024"), HasSubstr("2024-01-02"));
  EXPECT_THAT(shown_column(Type::timestamp, "01.02.2024\n01/13/2024"), HasSubstr("2024-02-01"));
  EXPECT_THAT(shown_column(Type::timestamp, "01.02.2024\n12.31.2024"), HasSubstr("2024-01-02"));
  const std::pair<Type, const char*> doubtful[] = {
      {Type::int32_array, "100,200\n5;6"},
      {Type::int32_array, "100 200 300"},
      {Type::float64_array, "1,5"},
      {Type::timestamp, "01/02/2024"},
      {Type::timestamp, "01/02/2024\n13/02/2024\n02/13/2024"},
      {Type::timestamp, "13/02/24"},
      {Type::float64, "1,234"},
      {Type::float64, "1.234\n1.5\n1,5"},
      {Type::int32, "1.000"}};
  for (const auto& [type, cells] : doubtful) {
    EXPECT_THAT(shown_column(type, cells), testing::MatchesRegex("line 2: .* is ambiguous.*"))
        << cells;
  }
}

TEST(RowFiles, ARowThatTotalsThoseAboveItIsRefused) {
  const std::string rows = "note,id,wine_name,price\n,1,Red,12.5\n,2,White,0.33\n";
  for (const char* total :
       {",,Total,12.83", ",3,GRAND TOTAL:,", "Sum,,,", ",,Red Total,13\n,4,Rosé,1"}) {
    EXPECT_THAT(shown(read_row_file(rows + total, wines, {.as_pinot_ingests = true})),
                HasSubstr("line 4: this looks like the total of the rows above"))
        << total;
  }
  for (const char* data :
       {",4,Total,9\n,5,Rosé,1", ",3,Summer,12.83\n,4,TotalEnergies,1", ",9,total,1\n,8,total,2"}) {
    const Result<Batch> batch = read_row_file(rows + data, wines);
    ASSERT_TRUE(batch) << data;
    EXPECT_EQ(batch->row_count(), 4);
  }
}

TEST(RowFiles, NumbersThatAreHardlyMillisecondsAreRefusedAsTimestamps) {
  EXPECT_THAT(shown_column(Type::timestamp, "2024-01-30\n0\n45322\n"),
              HasSubstr("line 4: column 'c' (TIMESTAMP): '45322' is ambiguous: it could be "
                        "milliseconds, or a spreadsheet's count of days"));
  for (const char* cells : {"20240131\n99991231", "202401311030", "20240131103000"}) {
    EXPECT_THAT(shown_column(Type::timestamp, cells), HasSubstr("or a year, month and day"));
  }
  EXPECT_THAT(shown_column(Type::timestamp, "1706659200"), HasSubstr("or seconds"));
  EXPECT_EQ(shown_column(Type::timestamp, "45322\n1000"),
            R"("1970-01-01 00:00:45.322" | "1970-01-01 00:00:01.0")");
  EXPECT_EQ(shown_column(Type::timestamp, "1970-01-01 00:00:45.322"),
            R"("1970-01-01 00:00:45.322")");
}

TEST(RowFiles, JsonStringsAreSettledByTheirColumnToo) {
  const Schema schema{"t", {{"day", Type::timestamp}, {"price", Type::float64}}};
  EXPECT_EQ(shown(read_row_file(R"(["01/02/2024", "1.234"] ["13/02/2024", "1,5"])", schema)),
            R"("2024-02-01 00:00:00.0" 1234.0 | "2024-02-13 00:00:00.0" 1.5)");
}

TEST(RowFiles, ATimeColumnsDatesArePutIntoItsFormat) {
  const auto shown_days = [](Type type, const std::string& pattern, const std::string& cells) {
    const Field day{.name = "day", .type = type, .format = "SIMPLE_DATE_FORMAT|" + pattern};
    return shown(read_row_file("day\n" + cells, {"t", {day}}, {.time_column = "day"}));
  };
  EXPECT_EQ(shown_days(Type::string, "yyyy-MM-dd", "2024-01-30\n31/01/2024\n01/02/2024"),
            R"("2024-01-30" | "2024-01-31" | "2024-02-01")");
  EXPECT_EQ(shown_days(Type::int32, "yyyyMMdd", "20240130\n31 Jan 2024\n20240201.0"),
            "20240130 | 20240131 | 20240201");
  for (const char* cell : {"soon", "0", "01/02/2024", "31/01/2024 10:00"}) {
    EXPECT_THAT(shown_days(Type::string, "yyyy-MM-dd", cell),
                testing::StartsWith(std::string("line 2: column 'day' (STRING): '") + cell));
  }
}

TEST(RowFiles, JsonKeepsItsLongNumbersAndItsOrderOfKeys) {
  const Schema schema{"t", {{"d", Type::decimal}, {"s", Type::string}, {"j", Type::json}}};
  EXPECT_EQ(
      shown(read_row_file(R"([0.1000000000000000000001, 1.50, {"b": [1, "] "], "a": 2}])", schema)),
      R"("0.1000000000000000000001" "1.50" "{\"b\":[1,\"] \"],\"a\":2}")");
}

TEST(RowFiles, PinotsIngestionFillsGapsAndCutsStrings) {
  Schema schema = wines;
  schema.fields[1].max_length = 4;
  EXPECT_EQ(shown(read_row_file("id,wine_name\n1,rosés\n2", schema, {.as_pinot_ingests = true})),
            R"(1 "rosé" null | 2 null null)");
  EXPECT_EQ(shown(read_row_file("x,a,1", schema,
                                {.header = "id,wine_name,price", .bad_cells_are_null = true})),
            R"(null "a" 1.0)");
}

TEST(RowFiles, ABadInlineCellIsPlacedByRowAndColumn) {
  EXPECT_EQ(shown(*read_json_rows(*parse_json(R"([["1", "007", "2"], {"id": 2}])"), wines)),
            R"(1 "007" 2.0 | 2 null null)");
  const RowError error = read_json_rows(*parse_json(R"([{}, [3, "a", "dear"]])"), wines).error();
  EXPECT_EQ(error.row, 1);
  EXPECT_EQ(error.column, 2);
  EXPECT_EQ(error.message, "column 'price' (DOUBLE): 'dear' is not a number");
}

}  // namespace
}  // namespace cuvee
