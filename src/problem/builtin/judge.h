// What the built-in problems' standalone judges share. One program is both checker and validator,
// and answers with testlib's messages and exit codes:
//
//     judge --check INPUT OUTPUT ANSWER
//     judge --validate [--strict] [--max N] < INPUT

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

enum ExitCode { OK = 0, WRONG_ANSWER = 1, WRONG_FORMAT = 2, FAIL = 3, POINTS = 7 };

template <class... Parts>
[[noreturn]] void quit(int code, const Parts&... parts) {
    std::cerr.precision(17);
    (std::cerr << ... << parts) << '\n';
    std::exit(code);
}

template <class... Parts>
void require_valid(bool holds, const Parts&... reason) {
    if (!holds) quit(FAIL, "FAIL ", reason...);
}

template <class... Parts>
void require_right(bool holds, const Parts&... reason) {
    if (!holds) quit(WRONG_ANSWER, "wrong answer ", reason...);
}

// An input must have its exact layout, so each of its tokens is read with the character that ends
// it. An output may have any white space.
class Reader {
public:
    enum Kind { INPUT, OUTPUT };

    Reader(std::istream& stream, Kind kind) : exact(kind == INPUT) {
        require_valid(bool(stream), "a file cannot be read");
        std::ostringstream all;
        all << stream.rdbuf();
        text = all.str();
    }

    std::string_view token(const char* expected, char end) {
        if (!exact) skip_space();
        start = at;
        while (at < text.size() && space_length() == 0) ++at;
        const auto found = std::string_view(text).substr(start, at - start);
        if (found.empty()) refuse(expected);
        if (exact && text[at++] != end) refuse(end == ' ' ? "one space after a token" : "the line's end");
        return found;
    }

    uint64_t number(const char* expected, uint64_t least, uint64_t most, char end) {
        auto digits = token(expected, end);
        if (!exact && digits[0] == '+') digits.remove_prefix(1);
        uint64_t value = 0;
        const auto [last, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
        const bool is_whole = error == std::errc() && last == digits.data() + digits.size();
        if (!is_whole || (exact && digits.size() > 1 && digits[0] == '0') || value < least || value > most) {
            refuse(expected + (" from " + std::to_string(least)) + " to " + std::to_string(most));
        }
        return value;
    }

    void finish() {
        if (!exact) skip_space();
        start = at;
        if (at < text.size()) refuse("the end of the text");
    }

    // Blames the latest token.
    [[noreturn]] void refuse(const std::string& expected) const {
        const auto line = std::count(text.begin(), text.begin() + start, '\n') + 1;
        quit(exact ? FAIL : WRONG_FORMAT, exact ? "FAIL" : "wrong output format", " line ", line, ": expected ",
             expected);
    }

private:
    // The bytes of the white space at the cursor. Unicode's counts too.
    size_t space_length() const {
        const unsigned char first = text[at];
        if (first < 0x80) return first == ' ' || (first >= '\t' && first <= '\r');
        static constexpr std::string_view WIDE[] = {
            "\u0085", "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
            "\u2007", "\u2008", "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"};
        for (const auto space : WIDE) {
            if (text.compare(at, space.size(), space) == 0) return space.size();
        }
        return 0;
    }

    void skip_space() {
        while (at < text.size() && space_length() > 0) at += space_length();
    }

    const bool exact;
    std::string text;
    size_t start = 0, at = 0;
};

// What a group asks of its inputs.
struct Bounds {
    bool contest = false;
    uint64_t max = UINT64_MAX;
};

// Each problem defines these two. To return is to accept.
void validate(Reader& input, Bounds bounds);
void check(Reader& input, Reader& output);

int main(int count, char** words) {
    const std::vector<std::string> args(words + 1, words + count);
    if (args.size() >= 3 && args[0] == "--check") {
        std::ifstream input_file(args[1]), output_file(args[2]);
        Reader input(input_file, Reader::INPUT), output(output_file, Reader::OUTPUT);
        check(input, output);
        quit(OK, "ok");
    }
    require_valid(!args.empty() && args[0] == "--validate", "expected --check or --validate");
    Bounds bounds;
    for (size_t at = 1; at < args.size(); ++at) {
        if (args[at] == "--strict") {
            bounds.contest = true;
        } else if (args[at] == "--max" && at + 1 < args.size()) {
            bounds.max = std::stoull(args[++at]);
        } else {
            require_valid(args[at].rfind("--max=", 0) == 0, "unknown argument ", args[at]);
            bounds.max = std::stoull(args[at].substr(args[at].find('=') + 1));
        }
    }
    std::ios::sync_with_stdio(false);
    Reader input(std::cin, Reader::INPUT);
    validate(input, bounds);
}
