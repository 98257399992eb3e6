#include "broker/zookeeper/zookeeper_wire.h"

#include "broker/base/big_endian.h"

namespace cuvee {
namespace {
namespace jute {

constexpr std::int32_t all_permissions = 31;
constexpr std::int32_t ephemeral_flag = 1;
constexpr std::int32_t sequential_flag = 2;
constexpr std::int32_t state_connected = 3;
/// The operation in a multi's closing header, and in each step of its failed reply.
constexpr ZkOp no_op{-1};

constexpr std::size_t set_watches_size_max = 128 << 10;
constexpr std::size_t watch_lists = 3;

template <class Enum>
void write_enum(ByteWriter& out, Enum value) {
  out.int32(static_cast<std::int32_t>(value));
}

/// A length of -1 is null, which we take as empty.
std::size_t read_count(ByteReader& in) {
  if (in.rest().starts_with("\xff\xff\xff\xff")) {
    in.int32();
    return 0;
  }
  return in.count(1);
}

std::string read_text(ByteReader& in) { return std::string(in.raw(read_count(in))); }

template <class Texts>
void write_texts(ByteWriter& out, const Texts& texts) {
  out.count(texts.size());
  for (const std::string& text : texts) {
    out.text(text);
  }
}

template <class Texts>
void read_texts(ByteReader& in, Texts& texts) {
  for (std::size_t left = read_count(in); left > 0 && in.ok(); --left) {
    texts.insert(texts.end(), read_text(in));
  }
}

void write_stat(ByteWriter& out, const ZkStat& stat) {
  for (const std::int64_t field : {stat.czxid, stat.mzxid, stat.ctime, stat.mtime}) {
    out.int64(field);
  }
  for (const std::int32_t field : {stat.version, stat.cversion, stat.aversion}) {
    out.int32(field);
  }
  out.int64(stat.ephemeral_owner);
  out.int32(stat.data_length);
  out.int32(stat.child_count);
  out.int64(stat.pzxid);
}

ZkStat read_stat(ByteReader& in) {
  return {in.int64(), in.int64(), in.int64(), in.int64(), in.int32(), in.int32(),
          in.int32(), in.int64(), in.int32(), in.int32(), in.int64()};
}

void write_open_acl(ByteWriter& out) {
  out.count(1);
  out.int32(all_permissions);
  out.text("world");
  out.text("anyone");
}

/// Reads an ACL, and returns whether it lets anyone do anything.
bool read_acl(ByteReader& in) {
  bool open = false;
  for (std::size_t left = read_count(in); left > 0 && in.ok(); --left) {
    const std::int32_t permissions = in.int32();
    const std::string scheme = read_text(in);
    const std::string id = read_text(in);
    open = open || (permissions == all_permissions && scheme == "world" && id == "anyone");
  }
  return open;
}

void write_step_header(ByteWriter& out, ZkOp op, bool done, std::int32_t code) {
  write_enum(out, op);
  out.int8(done ? 1 : 0);
  out.int32(code);
}

/// Returns nothing at the end of the multi.
std::optional<ZkOp> read_step_header(ByteReader& in) {
  const ZkOp op{in.int32()};
  const bool done = in.int8() != 0;
  in.int32();
  return done || !in.ok() ? std::nullopt : std::optional(op);
}

bool is_create(ZkOp op) { return op == ZkOp::create || op == zk_op::create_with_stat; }
bool has_version(ZkOp op) { return op == ZkOp::remove || op == ZkOp::set || op == ZkOp::check; }
bool is_listing(ZkOp op) { return op == ZkOp::children || op == zk_op::children_with_stat; }
bool has_watch(ZkOp op) { return op == ZkOp::exists || op == ZkOp::get || is_listing(op); }
bool has_path(ZkOp op) {
  return is_create(op) || has_version(op) || has_watch(op) || op == ZkOp::sync ||
         op == zk_op::get_acl;
}
bool replies_with_stat(ZkOp op) {
  return op == ZkOp::exists || op == ZkOp::get || op == ZkOp::set || op == zk_op::get_acl ||
         op == zk_op::children_with_stat || op == zk_op::create_with_stat;
}

void write_request(ByteWriter& out, const ZkRequest& request, std::string_view chroot) {
  const ZkOp op = request.op;
  if (has_path(op)) {
    out.text(add_chroot(chroot, request.path));
  }
  if (is_create(op) || op == ZkOp::set) {
    out.text(request.data);
  }
  if (is_create(op)) {
    write_open_acl(out);
    out.int32((request.ephemeral ? ephemeral_flag : 0) |
              (request.sequential ? sequential_flag : 0));
  } else if (has_version(op)) {
    out.int32(request.version);
  } else if (has_watch(op)) {
    out.int8(request.watch ? 1 : 0);
  }
}

/// Returns whether the request is supported.
bool read_request(ByteReader& in, ZkRequest& request) {
  const ZkOp op = request.op;
  if (!has_path(op)) {
    return op == zk_op::ping || op == zk_op::close;
  }
  request.path = read_text(in);
  if (is_create(op) || op == ZkOp::set) {
    request.data = read_text(in);
  }
  if (is_create(op)) {
    const bool open = read_acl(in);
    const std::int32_t flags = in.int32();
    request.ephemeral = (flags & ephemeral_flag) != 0;
    request.sequential = (flags & sequential_flag) != 0;
    return open && (flags & ~(ephemeral_flag | sequential_flag)) == 0;
  }
  if (has_version(op)) {
    request.version = in.int32();
  } else if (has_watch(op)) {
    request.watch = in.int8() != 0;
  }
  return true;
}

bool read_steps(ByteReader& in, std::vector<ZkRequest>& steps) {
  while (const std::optional<ZkOp> op = read_step_header(in)) {
    steps.push_back({.op = *op});
    if (!(is_create(*op) || has_version(*op)) || !read_request(in, steps.back())) {
      return false;
    }
  }
  return true;
}

void write_result(ByteWriter& out, ZkOp op, const ZkReply& reply) {
  if (is_create(op) || op == ZkOp::sync) {
    out.text(reply.path);
  } else if (op == ZkOp::get) {
    out.text(reply.data);
  } else if (is_listing(op)) {
    write_texts(out, reply.children);
  } else if (op == zk_op::get_acl) {
    write_open_acl(out);
  }
  if (replies_with_stat(op)) {
    write_stat(out, reply.stat);
  }
}

void read_result(ByteReader& in, ZkOp op, ZkReply& reply) {
  if (is_create(op) || op == ZkOp::sync) {
    reply.path = read_text(in);
  } else if (op == ZkOp::get) {
    reply.data = read_text(in);
  } else if (is_listing(op)) {
    read_texts(in, reply.children);
  } else if (op == zk_op::get_acl) {
    read_acl(in);
  } else if (op == no_op) {
    reply.code = ZkCode{in.int32()};
  }
  if (replies_with_stat(op)) {
    reply.stat = read_stat(in);
  }
}

ByteWriter begin_reply(ZkReplyHeader header, ZkCode code) {
  ByteWriter out;
  out.int32(header.xid);
  out.int64(header.zxid);
  write_enum(out, code);
  return out;
}

ZkCode read_reply_code(ByteReader& in) {
  in.int32();
  in.int64();
  return ZkCode{in.int32()};
}

template <class Message>
std::optional<Message> if_read(const ByteReader& in, Message message) {
  return in.ok() ? std::optional(std::move(message)) : std::nullopt;
}

}  // namespace jute
}  // namespace

std::string encode_zk_handshake(const ZkHandshake& handshake, ZkSide from) {
  ByteWriter out;
  out.int32(0);  // The protocol's version.
  if (from == ZkSide::client) {
    out.int64(handshake.last_zxid);
  }
  out.int32(handshake.timeout_ms);
  out.int64(handshake.session_id);
  out.text(handshake.password);
  out.int8(0);  // Not read-only.
  return out.take();
}

std::optional<ZkHandshake> decode_zk_handshake(std::string_view bytes, ZkSide from) {
  ByteReader in(bytes);
  in.int32();
  ZkHandshake handshake{.last_zxid = from == ZkSide::client ? in.int64() : 0,
                        .timeout_ms = in.int32(),
                        .session_id = in.int64(),
                        .password = jute::read_text(in)};
  return jute::if_read(in, std::move(handshake));
}

void ZkWatches::add(ZkOp op, const std::string& path, ZkCode code) {
  if (code == ZkCode::ok) {
    (jute::is_listing(op) ? children : data).insert(path);
  } else if (code == ZkCode::no_node && op == ZkOp::exists) {
    missing.insert(path);
  }
}

bool ZkWatches::fire(const ZkEvent& event) {
  std::size_t fired = 0;
  if (event.kind != ZkEvent::Kind::children_changed) {
    fired += data.erase(event.path) + missing.erase(event.path);
  }
  if (event.kind == ZkEvent::Kind::children_changed || event.kind == ZkEvent::Kind::deleted) {
    fired += children.erase(event.path);
  }
  return fired > 0;
}

std::string encode_zk_request(std::int32_t xid, const ZkRequest& request, std::string_view chroot) {
  ByteWriter out;
  out.int32(xid);
  jute::write_enum(out, request.op);
  jute::write_request(out, request, chroot);
  if (request.op == ZkOp::multi) {
    for (const ZkRequest& step : request.steps) {
      jute::write_step_header(out, step.op, false, -1);
      jute::write_request(out, step, chroot);
    }
    jute::write_step_header(out, jute::no_op, true, -1);
  }
  return out.take();
}

std::string encode_zk_set_watches(const ZkWatches& watches, std::int64_t last_zxid) {
  ByteWriter out;
  out.int32(zk_xid::set_watches);
  jute::write_enum(out, zk_op::set_watches);
  out.int64(last_zxid);
  for (const auto* paths : {&watches.data, &watches.missing, &watches.children}) {
    jute::write_texts(out, *paths);
  }
  return out.take();
}

std::size_t ZkRequestSplitter::pass(std::string_view input, ByteWriter& out) {
  ByteReader in(input);
  std::size_t used = 0;
  for (pass_one(in, out); in.ok(); pass_one(in, out)) {
    used = input.size() - in.rest().size();
  }
  return used;
}

void ZkRequestSplitter::pass_one(ByteReader& in, ByteWriter& out) {
  constexpr std::size_t header_size = 16;  // The call's number, the operation and the last zxid.
  // This is the size of a frame, the count of a list, or the size of a path.
  const auto number = static_cast<std::size_t>(std::max(in.int32(), 0));
  if (header_.empty()) {
    ByteReader ahead = in;
    const bool is_split =
        number > jute::set_watches_size_max && ahead.int32() == zk_xid::set_watches;
    const std::string_view bytes = in.raw(is_split ? header_size : number);
    if (in.ok() && is_split) {
      header_ = bytes;
    } else if (in.ok()) {
      out.text(bytes);
    }
    return;
  }
  const std::string_view path = in.raw(paths_left_ ? number : 0);
  if (!in.ok()) {
    return;
  }
  if (paths_left_) {
    piece_size_ += sizeof(std::int32_t) + paths_.emplace_back(path).size();
  }
  paths_left_ = paths_left_ ? *paths_left_ - 1 : number;
  if (!paths_.empty() && (*paths_left_ == 0 || piece_size_ >= jute::set_watches_size_max)) {
    write_piece(out);
  }
  if (*paths_left_ == 0) {
    paths_left_.reset();
    list_ = (list_ + 1) % jute::watch_lists;
    header_ = list_ == 0 ? "" : header_;
  }
}

void ZkRequestSplitter::write_piece(ByteWriter& out) {
  ByteWriter piece;
  piece.raw(header_);
  for (std::size_t list = 0; list < jute::watch_lists; ++list) {
    jute::write_texts(piece, list == list_ ? std::exchange(paths_, {}) : decltype(paths_)());
  }
  out.text(piece.view());
  piece_size_ = 0;
}

std::optional<ZkCall> decode_zk_call(std::string_view bytes) {
  ByteReader in(bytes);
  ZkCall call{.xid = in.int32(), .request = {.op = ZkOp{in.int32()}}};
  if (call.request.op == zk_op::set_watches) {
    call.last_zxid = in.int64();
    for (auto* paths : {&call.watches.data, &call.watches.missing, &call.watches.children}) {
      jute::read_texts(in, *paths);
    }
  } else if (call.request.op == ZkOp::multi) {
    call.is_supported = jute::read_steps(in, call.request.steps);
  } else {
    call.is_supported = jute::read_request(in, call.request);
  }
  return jute::if_read(in, std::move(call));
}

std::string encode_zk_reply(ZkReplyHeader header, const ZkRequest& request, const ZkReply& reply) {
  // A multi that was tried reports its failure in its steps alone.
  const bool has_steps = request.op == ZkOp::multi && (reply.ok() || !reply.steps.empty());
  ByteWriter out = jute::begin_reply(header, has_steps ? ZkCode::ok : reply.code);
  if (has_steps) {
    for (std::size_t index = 0; index < reply.steps.size(); ++index) {
      const ZkReply& step = reply.steps[index];
      const ZkOp op = reply.ok() ? request.steps[index].op : jute::no_op;
      jute::write_step_header(out, op, false, static_cast<std::int32_t>(step.code));
      if (reply.ok()) {
        jute::write_result(out, op, step);
      } else {
        jute::write_enum(out, step.code);
      }
    }
    jute::write_step_header(out, jute::no_op, true, -1);
  } else if (reply.ok()) {
    jute::write_result(out, request.op, reply);
  }
  return out.take();
}

std::string encode_zk_event(const ZkEvent& event) {
  ByteWriter out = jute::begin_reply({.xid = zk_xid::event, .zxid = -1}, ZkCode::ok);
  jute::write_enum(out, event.kind);
  out.int32(jute::state_connected);
  out.text(event.path);
  return out.take();
}

std::optional<ZkReplyHeader> decode_zk_reply_header(std::string_view bytes) {
  ByteReader in(bytes);
  const ZkReplyHeader header{in.int32(), in.int64()};
  return jute::if_read(in, header);
}

std::optional<ZkReply> decode_zk_reply(std::string_view bytes, ZkOp op) {
  ByteReader in(bytes);
  ZkReply reply{.code = jute::read_reply_code(in)};
  if (reply.ok() && op == ZkOp::multi) {
    while (const std::optional<ZkOp> step_op = jute::read_step_header(in)) {
      ZkReply& step = reply.steps.emplace_back();
      jute::read_result(in, *step_op, step);
      reply.code = reply.ok() ? step.code : reply.code;
    }
  } else if (reply.ok()) {
    jute::read_result(in, op, reply);
  }
  return jute::if_read(in, std::move(reply));
}

std::optional<ZkEvent> decode_zk_event(std::string_view bytes) {
  ByteReader in(bytes);
  jute::read_reply_code(in);
  const ZkEvent::Kind kind{in.int32()};
  in.int32();
  ZkEvent event{kind, jute::read_text(in)};
  if (kind < ZkEvent::Kind::created || kind > ZkEvent::Kind::children_changed) {
    in.fail();
  }
  return jute::if_read(in, std::move(event));
}

std::string add_chroot(std::string_view chroot, std::string_view path) {
  return std::string(chroot).append(path == "/" && !chroot.empty() ? "" : path);
}

std::string strip_chroot(std::string_view chroot, std::string_view path) {
  if (chroot.empty() || !path.starts_with(chroot)) {
    return std::string(path);
  }
  return std::string(path == chroot ? "/" : path.substr(chroot.size()));
}

}  // namespace cuvee
