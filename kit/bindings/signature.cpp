#include "signature.hpp"

#include <string>

namespace cuseal::bindings {
namespace {

constexpr int deepest_type = 16;
constexpr int most_records = 24;

// What a later minor has added.
struct Unknown {};

enum class Place : std::uint8_t { parameter, result, field };

void require_known(bool is_known) {
  if (!is_known) throw Unknown{};
}

bool is_scalar(cuseal_dtype dtype) {
  const int bits = dtype.bits;
  if (dtype.code == CUSEAL_FLOAT) return bits == 32 || bits == 64;
  if (dtype.code == CUSEAL_BOOL) return bits == 8;
  return dtype.code <= CUSEAL_UINT && (bits == 8 || bits == 16 || bits == 32 || bits == 64);
}

bool is_element(cuseal_dtype dtype) {
  switch (dtype.code) {
    case CUSEAL_INT:
      return dtype.bits == 0 || is_scalar(dtype);
    case CUSEAL_FLOAT:
      return dtype.bits == 16 || is_scalar(dtype);
    case CUSEAL_BFLOAT:
      return dtype.bits == 16;
    case CUSEAL_COMPLEX:
      return dtype.bits == 64 || dtype.bits == 128;
    case CUSEAL_FLOAT8_E4M3FN:
    case CUSEAL_FLOAT8_E5M2:
      return dtype.bits == 8;
    default:
      return is_scalar(dtype);
  }
}

bool is_plain_scalar(cuseal_dtype dtype) {
  return is_scalar(dtype) || (dtype.bits == 16 && is_element(dtype));
}

bool may_stand_in(Place place, Kind kind, bool is_plain) {
  if (kind == Kind::number || kind == Kind::enumeration || kind == Kind::structure ||
      kind == Kind::fixed) {
    return true;
  }
  if (is_plain) return kind == Kind::pointer || kind == Kind::handle;
  if (kind == Kind::tensor) return place == Place::parameter;
  if (kind == Kind::array || kind == Kind::tuple) return place == Place::result;
  return kind != Kind::none && kind <= Kind::optional && place != Place::field;
}

class SignatureReader {
 public:
  explicit SignatureReader(Cursor& content) : content_(content) {}

  void read(Function& function) {
    function.has_entry = true;
    is_plain_ = function.is_plain;
    is_extension_ = function.is_extension;
    if (is_plain_) {
      function.returns_cuda_status = byte() != 0;
      function.stream_positions = word();
    }
    function.takes_stream = byte() != 0;
    const int count = byte();
    require_known(count <= note::most_parameters);
    if (function.is_kernel && count < note::launch_parameters) refuse_damage();
    for (int i = 0; i < count; ++i) function.parameters.push_back(member(Place::parameter, 0));
    if (Cursor(content_).value<Kind>() != Kind::none) function.result = type(Place::result, 0);
  }

 private:
  std::uint8_t byte() { return content_.value<std::uint8_t>(); }
  std::uint64_t word() { return content_.value<std::uint64_t>(); }

  std::uint64_t count() {
    const std::uint64_t count = word();
    if (count == 0 || count > INT32_MAX) refuse_damage();
    return count;
  }

  cuseal_dtype dtype(bool (*is_allowed)(cuseal_dtype), int most_lanes) {
    const cuseal_dtype dtype{byte(), byte(), byte()};
    require_known(is_allowed(dtype) && dtype.lanes >= 1 && dtype.lanes <= most_lanes);
    return dtype;
  }

  std::uint8_t flags(unsigned known) {
    const std::uint8_t flags = byte();
    require_known((flags & ~known) == 0);
    return flags;
  }

  Member member(Place place, int depth) {
    const std::string name = content_.identifier();
    Member member{name, name, type(place, depth), {}};
    if (byte() != 0) member.value = value(member.type);
    return member;
  }

  // Those that follow a type of this kind. A pointer's come with its target.
  [[nodiscard]] unsigned flags_of(Kind kind) const {
    using namespace note::flag;
    if (kind == Kind::number || kind == Kind::string) return is_extension_ ? loose : 0;
    if (kind == Kind::handle) return written | required | received;
    if (kind == Kind::tensor) return strided | staged | written;
    return kind == Kind::object ? written : 0;
  }

  Type type(Place place, int depth) {
    Type read;
    read.kind = content_.value<Kind>();
    require_known(may_stand_in(place, read.kind, is_plain_) && depth < deepest_type);
    const Kind kind = read.kind;
    if (kind == Kind::object || kind == Kind::enumeration || kind == Kind::structure ||
        kind == Kind::handle) {
      read.name = content_.identifier();
      read.is_plain = is_plain_;
    }
    if (kind == Kind::number || kind == Kind::enumeration)
      read.dtype = dtype(is_plain_ ? is_plain_scalar : is_scalar, 1);
    if (kind == Kind::tensor || kind == Kind::array || kind == Kind::pointer)
      read.dtype = dtype(is_element, 255);
    if (const unsigned known = flags_of(kind); known != 0) read.flags = flags(known);
    if (kind == Kind::pointer) add_target(read, depth + 1);
    if (kind == Kind::structure && is_plain_) read.alignment = word();
    if (kind == Kind::fixed) read.length = count();
    if (kind == Kind::fixed || kind == Kind::list || kind == Kind::optional) {
      read.items.push_back(type(kind == Kind::fixed ? Place::field : place, depth + 1));
    }
    if (kind == Kind::enumeration || kind == Kind::structure || kind == Kind::tuple) {
      for (std::uint64_t left = count(); left > 0; --left) add_part(read, depth + 1);
    }
    return read;
  }

  void add_target(Type& pointer, int depth) {
    pointer.flags = flags(note::flag::written | note::flag::required | note::flag::text);
    if (byte() == 0) return;
    pointer.items.push_back(type(Place::field, depth));
    require_known(pointer.item().kind == Kind::structure);
  }

  void add_part(Type& whole, int depth) {
    if (whole.kind == Kind::tuple) return whole.items.push_back(type(Place::result, depth));
    if (whole.kind == Kind::structure) return whole.members.push_back(member(Place::field, depth));
    require_known(whole.dtype.code <= CUSEAL_UINT);
    const std::string name = content_.identifier();
    whole.members.push_back({name, name, {}, Value{word(), {}, {}}});
  }

  Value value(const Type& type) {
    Value read;
    if (type.kind == Kind::number || type.kind == Kind::enumeration) read.bits = word();
    if (type.kind == Kind::string) read.text = content_.bytes(word());
    if (type.kind == Kind::optional && byte() != 0) read.items.push_back(value(type.item()));
    for (std::uint64_t i = 0; i < type.length; ++i) read.items.push_back(value(type.item()));
    if (type.kind == Kind::structure) {
      for (const Member& field : type.members) read.items.push_back(value(field.type));
    }
    require_known(type.kind != Kind::tensor && type.kind != Kind::object &&
                  type.kind < Kind::pointer);
    return read;
  }

  Cursor& content_;
  bool is_plain_ = false;
  bool is_extension_ = false;
};

// Of a function that 1.0 sealed.
Type type_of(note::Record record) {
  using namespace note::flag;
  const bool is_tensor = record.role != note::Role::scalar;
  Type type;
  type.kind = is_tensor ? Kind::tensor : Kind::number;
  type.dtype = {record.code, record.bits, 1};
  type.flags = (record.flags & ~optional) | (record.role == note::Role::written ? written : 0);
  require_known(record.role <= note::Role::written && record.flags < written &&
                (is_tensor ? is_element(type.dtype) : is_scalar(type.dtype) && record.flags == 0));
  if ((record.flags & optional) == 0) return type;
  Type optional_type;
  optional_type.kind = Kind::optional;
  optional_type.items = {type};
  return optional_type;
}

}  // namespace

Function parse_function(std::uint32_t abi_major, Cursor content) {
  const std::string ours = std::to_string(CUSEAL_ABI_MAJOR);
  if (abi_major != CUSEAL_ABI_MAJOR) {
    throw BadLibrary("was sealed for ABI " + std::to_string(abi_major) +
                     ", and this cuseal has ABI " + ours + ": update cuseal, or seal it again");
  }
  const auto header = content.value<note::Header>();
  if (header.record_count > most_records) refuse_damage();
  std::vector<note::Record> records(header.record_count);
  for (note::Record& record : records) record = content.value<note::Record>();

  Function function;
  function.prefix = content.identifier();
  function.name = content.identifier();
  function.symbol = function.prefix + function.name;
  function.doc = content.string();
  try {
    for (const note::Record record : records) {
      const std::string name = content.identifier();
      if (records.size() == 1 && record.role == note::Role::signature) {
        SignatureReader(content).read(function);
      } else if (records.size() == 1 && record.role == note::Role::plain) {
        function.is_plain = true;
        function.symbol = content.identifier();
        function.source_name = printable(content.string());
        function.obstacle = printable(content.string());
        function.is_kernel = content.value<std::uint8_t>() != 0;
        if (function.obstacle.empty()) SignatureReader(content).read(function);
      } else if (records.size() == 1 && record.role == note::Role::extension) {
        function.is_extension = true;
        function.obstacle = printable(content.string());
        if (function.obstacle.empty()) SignatureReader(content).read(function);
      } else {
        function.parameters.push_back({name, name, type_of(record), {}});
      }
    }
  } catch (const Unknown&) {
    function.parameters = {};
    function.obstacle = "it was sealed for ABI " + ours + "." + std::to_string(header.abi_minor) +
                        ", with a type that this cuseal does not know: update cuseal";
  }
  return function;
}

}  // namespace cuseal::bindings
