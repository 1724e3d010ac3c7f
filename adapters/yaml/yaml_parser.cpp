#include "adapters/yaml/parsers.hpp"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>

namespace troupe::yaml {
namespace {

using shape = node::shape;

std::string text_of(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

class yaml_parser {
public:
  yaml_parser(std::string_view text, scalars reading) : text_(text), reading_(reading) {
    if (yaml_parser_initialize(&parser_) == 0)
      throw std::bad_alloc{};
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }
  yaml_parser(const yaml_parser&) = delete;
  yaml_parser& operator=(const yaml_parser&) = delete;
  ~yaml_parser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  std::vector<entry> documents() {
    while (event_.type != YAML_STREAM_END_EVENT) {
      yaml_event_delete(&event_);
      if (yaml_parser_parse(&parser_, &event_) == 0)
        throw syntax_error();
      on_event();
    }
    return tree_.take_documents();
  }

private:
  std::size_t line() const { return event_.start_mark.line + 1; }

  void on_event() {
    switch (event_.type) {
    case YAML_DOCUMENT_START_EVENT:
      return anchors_.clear();
    case YAML_MAPPING_START_EVENT:
      return open(shape::map, event_.data.mapping_start.anchor);
    case YAML_SEQUENCE_START_EVENT:
      return open(shape::list, event_.data.sequence_start.anchor);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
      remember(open_anchors_.back(), tree_.close());
      return open_anchors_.pop_back();
    case YAML_SCALAR_EVENT:
      return on_scalar();
    case YAML_ALIAS_EVENT:
      return on_alias();
    default:
      return;
    }
  }

  void open(shape container, const yaml_char_t* anchor) {
    tree_.open(container, line());
    open_anchors_.push_back(text_of(anchor));
    // An alias inside this value would name the value itself, and not an earlier one.
    anchors_.erase(open_anchors_.back());
  }

  void remember(const std::string& anchor, shared<node> value) {
    if (!anchor.empty())
      anchors_[anchor] = std::move(value);
  }

  void on_scalar() {
    const auto& scalar = event_.data.scalar;
    std::string text{reinterpret_cast<const char*>(scalar.value), scalar.length};
    const auto tag = text_of(scalar.tag);
    const bool is_bare = tag.empty() && scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (text == "<<" && tree_.expects_name() && (is_bare || tag == "tag:yaml.org,2002:merge"))
      return tree_.merge_next(line());
    const bool is_typed = is_bare || tag == YAML_INT_TAG || tag == YAML_FLOAT_TAG
                          || tag == YAML_BOOL_TAG || tag == YAML_NULL_TAG;
    const bool is_resolved = is_typed && (reading_ == scalars::typed || spells_null(text));
    auto value =
        is_resolved ? resolve_scalar(std::move(text), line()) : string_node(std::move(text));
    remember(text_of(scalar.anchor), tree_.add(std::move(value), line()));
  }

  void on_alias() {
    const auto found = anchors_.find(text_of(event_.data.alias.anchor));
    if (found == anchors_.end())
      throw bad_syntax{line(), "invalid YAML: an alias names no anchor that ends before it in its "
                               "document; put text that starts with * in quotes"};
    tree_.add_again(found->second, line());
  }

  bad_syntax syntax_error() const {
    auto message = fmt::format("invalid YAML: {}", parser_.problem ? parser_.problem : "too large");
    if (parser_.error == YAML_READER_ERROR)
      return {line_at(parser_.problem_offset), message};
    if (parser_.context != nullptr)
      message += fmt::format(", {} at line {}", parser_.context, parser_.context_mark.line + 1);
    return {parser_.problem_mark.line + 1, message + hint()};
  }

  std::size_t line_at(std::size_t offset) const {
    return static_cast<std::size_t>(std::ranges::count(text_.substr(0, offset), '\n')) + 1;
  }

  /// For the slips that libyaml describes only in its own terms.
  std::string hint() const {
    if (parser_.error == YAML_SCANNER_ERROR) {
      const auto unread = *parser_.buffer.pointer;
      if (unread == '\t')
        return "; indent with spaces, not tabs";
      if (unread == '`')
        return "; remove Markdown's backticks, or put the text in quotes";
      if (parser_.context != nullptr && std::string_view{parser_.context}.ends_with("alias"))
        return "; put text that starts with * in quotes";
    }
    const auto pasted = text_.find("\u00a0");
    if (pasted != std::string_view::npos && line_at(pasted) <= parser_.problem_mark.line + 1)
      return fmt::format("; line {} has a no-break space, which is not a space", line_at(pasted));
    if (text_.starts_with("//") || text_.starts_with("/*"))
      return "; JSON has no comments, and YAML's start with #";
    return {};
  }

  std::string_view text_;
  scalars reading_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  tree_builder tree_;
  std::map<std::string, shared<node>> anchors_;
  /// One for each map or list that is open, and empty if that has none.
  std::vector<std::string> open_anchors_;
};

} // namespace

std::vector<entry> parse_yaml(std::string_view text, scalars reading) {
  return yaml_parser{text, reading}.documents();
}

} // namespace troupe::yaml
