#include "broker/standalone/start_settings.h"

#include <gmock/gmock.h>

#include <map>

namespace cuvee {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using Texts = std::map<std::string, std::string>;

Result<BrokerConfig> start_with(const StartFlags& flags, const Texts& files = {}) {
  return config_for_start(flags,
                          {.read_file = [&](const std::string& path) -> Result<std::string> {
                             if (!files.contains(path)) {
                               return invalid("no file " + path);
                             }
                             return files.at(path);
                           },
                           .variable = [](const std::string& name) -> std::optional<std::string> {
                             return name == "FOO" ? std::optional("foo") : std::nullopt;
                           },
                           .machine = {"192.0.2.7", [] { return "pod.example"; }}});
}

Result<BrokerConfig> start_with_file(const std::string& text) {
  return start_with({.config_file = "conf/broker.conf"}, {{"conf/broker.conf", text}});
}

// The values are those that Pinot 1.5.1's own classes gave for these lines.
TEST(PropertiesFile, IsReadAsPinotReadsIt) {
  const auto config = start_with_file(
      "  ! comment\n# comment \\\nafter=comment\r\ncolon: x\nspace y z\nboth = = q\nempty=\nbare\n"
      "cont=a,\\\n   # middle\n\n   b\nesc=\\t1\\u0041\\q\\\\\\:\\=\\#\\ x\nk\\ e\\=y=v\n"
      "rep=1\nrep=2\nenv=${env:FOO}\nmid=a${env:FOO}b${colon}\ndef=${env:NOPE:-d}\ncomma=a\\,b\n"
      "inline=v # no\ntrail=v\\\\\nnext=n\ndynamic.env.config=dyn\ndyn=FOO\ncr=1\rcr2=2\n");
  ASSERT_TRUE(config) << config.error().message;
  const Texts expected = {
      {"after", "comment"}, {"colon", "x"},   {"space", "y z"}, {"both", "= q"},
      {"empty", ""},        {"bare", ""},     {"cont", "a,b"},  {"esc", "\t1A\\q\\:=#\\ x"},
      {"k e=y", "v"},       {"rep", "1,2"},   {"env", "foo"},   {"mid", "afoobx"},
      {"def", "d"},         {"comma", "a,b"}, {"trail", "v\\"}, {"inline", "v # no"},
      {"next", "n"},        {"dyn", "foo"},   {"cr", "1"},      {"cr2", "2"}};
  EXPECT_THAT(config->properties, IsSupersetOf(expected));
}

// So are these.
TEST(PropertiesFile, AValueWithACommaIsTakenApartAndJoined) {
  const auto config = start_with_file(R"(spaced=x, y ,z
escaped=x\\,y
plain=x\\\\y
holes=x,,y,
other=${loud}
LOUD=2
)");
  ASSERT_TRUE(config) << config.error().message;
  const Texts expected = {{"spaced", "x,y,z"},
                          {"escaped", "x,y"},
                          {"plain", R"(x\\y)"},
                          {"holes", "x,,y,"},
                          {"other", "2"}};
  EXPECT_THAT(config->properties, IsSupersetOf(expected));
}

// And these.
TEST(PropertiesFile, IsLatin1ButThoseOfConfigPathsAreUtf8) {
  const auto config = start_with(
      {.config_file = "a"},
      {{"a", "latin=ros\xE9\nunmarked=rosé\nconfig.paths=b"}, {"b", "# ros\xE9\nlater=rosé"}});
  ASSERT_TRUE(config) << config.error().message;
  EXPECT_THAT(config->properties,
              IsSupersetOf(Texts{{"latin", "rosé"}, {"unmarked", "rosÃ©"}, {"later", "rosé"}}));

  const auto refused = start_with({.overrides = {"config.paths=b"}}, {{"b", "\nname=ros\xE9"}});
  ASSERT_FALSE(refused);
  EXPECT_THAT(refused.error().message, HasSubstr("b:2: the text is not UTF-8"));
}

TEST(PropertiesFile, AByteOrderMarkSaysItsEncoding) {
  const auto config =
      start_with_file("\xEF\xBB\xBFpinot.cluster.name=rosé\\uD83C\\uDF77$${env:FOO}${unknown}");
  ASSERT_TRUE(config) << config.error().message;
  EXPECT_EQ(config->local.name, "rosé🍷${env:FOO}${unknown}");
}

TEST(PropertiesFile, MistakesNameTheirPlaceAndQuoteNoValue) {
  const Texts cases = {
      {"a=1\npassword=secret\\u12", "conf/broker.conf:2: \\u must be"},
      {"password=secret\\", "conf/broker.conf:1: the file ends"},
      {"password=secret${env:NOPE}", "password: the environment variable NOPE is not set"},
      {"password=${sys:secret}", "password: only ${env:NAME}"},
      {"a=secret${b}${b}\nb=${a}${a}", "a: its variables refer to each other"},
      {"include=broker.conf", "include each other"},
      {"include=absent.conf", "no file conf/absent.conf"},
      {"\xEF\xBB\xBF\npassword=secret\xE9", "conf/broker.conf:2: the text is not UTF-8"},
      {"password=secret\nPass_word=secret",
       "conf/broker.conf:2: password and Pass_word are the same"},
      {"password=\u00A0secret", "conf/broker.conf:1: a no-break space"},
      {"password=\xA0secret", "conf/broker.conf:1: a no-break space"},
      {"password\u00A0= secret", "conf/broker.conf:1: a no-break space"},
      {std::string("s\0e\0", 4), "not UTF-8"}};
  for (const auto& [text, message] : cases) {
    const auto config = start_with_file(text);
    ASSERT_FALSE(config) << text;
    EXPECT_THAT(config.error().message, HasSubstr(message));
    EXPECT_THAT(config.error().message, Not(HasSubstr("secret")));
  }
}

TEST(StartFlags, WithoutAnyPinotsDefaultsHold) {
  const auto config = start_with({});
  ASSERT_TRUE(config);
  EXPECT_EQ(config->local.name, "PinotCluster");
  EXPECT_EQ(config->local.zookeeper, "localhost:2181");
  EXPECT_EQ(to_string(config->address), "192.0.2.7:8099");
}

TEST(StartFlags, TheHostIsTheMachinesNameIfTheFileOrTheClusterAsks) {
  const std::string key = "pinot.set.instance.id.to.hostname";
  EXPECT_EQ(start_with_file(key + "=true")->address.host, "pod.example");
  EXPECT_EQ(start_with_file(key + "=true\npinot.broker.hostname=given")->address.host, "given");
  EXPECT_EQ(merge_cluster_config(*start_with_file(""), {{key, "true"}})->address.host,
            "pod.example");
}

TEST(StartFlags, OverridesBeatTheFileWhichBeatsFlagsWhichBeatConfigPaths) {
  const auto config = start_with(
      {.config_file = "a.conf",
       .overrides = {"pinot.broker.timeoutms=7"},
       .cluster = "flag",
       .port = "1234"},
      {{"a.conf", "pinot.broker.timeoutMs=5\ninclude=b.conf\nincludeoptional=no\nconfig.paths=c"},
       {"b.conf", "pinot.cluster.name=file"},
       {"c", "pinot.broker.client.queryPort=1\npinot.zk.server=last:2181"}});
  ASSERT_TRUE(config) << config.error().message;
  EXPECT_EQ(config->timeout, 7ms);
  EXPECT_EQ(config->local.name, "file");
  EXPECT_EQ(config->address.port, 1234);
  EXPECT_EQ(config->local.zookeeper, "last:2181");
  EXPECT_THAT(config->warnings, Contains(HasSubstr("-clusterName flag has no effect")));
}

TEST(StartFlags, AnOverridesValueMayBeAList) {
  const auto config = start_with({.overrides = {"x=a,b,y=c=d", "z=1"}});
  ASSERT_TRUE(config);
  EXPECT_THAT(config->properties, IsSupersetOf(Texts{{"x", "a,b"}, {"y", "c=d"}, {"z", "1"}}));
  EXPECT_FALSE(start_with({.overrides = {"x"}}));
}

}  // namespace
}  // namespace cuvee
