// The jigsaw's checker and input validator.

#include <map>

#include "judge.h"

enum Side { TOP, RIGHT, BOTTOM, LEFT };
constexpr char FRAME = '0';
constexpr int MAX_SIDE = 64, CONTEST_SIDE = 10;

struct Piece {
    uint64_t serial;
    std::string edges;

    explicit Piece(Reader& text) : serial(text.number("a serial number", 0, UINT64_MAX, ' ')) {
        for (char end : {' ', ' ', ' ', '\n'}) {
            const auto edge = text.token("an edge", end);
            const bool is_edge = edge.size() == 1 && (edge[0] == FRAME || (edge[0] >= 'a' && edge[0] <= 'z'));
            if (!is_edge) text.refuse("an edge (`a` to `z`, or `0` for the frame)");
            edges += edge;
        }
    }
};

struct Puzzle {
    int rows, cols;
    std::map<uint64_t, std::string> edges;  // By serial number.

    explicit Puzzle(Reader& input)
        : rows(input.number("the number of rows", 1, MAX_SIDE, ' ')),
          cols(input.number("the number of columns", 1, MAX_SIDE, '\n')) {
        for (int cell = 0; cell < rows * cols; ++cell) {
            const Piece piece(input);
            if (!edges.emplace(piece.serial, piece.edges).second) input.refuse("a serial number that is not repeated");
        }
        input.finish();
    }
};

// Only a search could show that there is a solution. The case's answer does.
void validate(Reader& input, Bounds bounds) {
    const Puzzle puzzle(input);
    const uint64_t side = std::max(puzzle.rows, puzzle.cols);
    require_valid(side <= bounds.max && (side <= CONTEST_SIDE || !bounds.contest), "the longer side is ", side);
    std::map<char, int> counts;
    for (const auto& [serial, edges] : puzzle.edges) {
        for (char edge : edges) ++counts[edge];
    }
    require_valid(counts[FRAME] == 2 * (puzzle.rows + puzzle.cols), "there are ", counts[FRAME], " frame edges");
    for (const auto& [edge, count] : counts) require_valid(count % 2 == 0, "`", edge, "` occurs ", count, " times");
}

void check(Reader& input, Reader& output) {
    auto [rows, cols, unused] = Puzzle(input);
    std::vector<Piece> board;
    for (int cell = 0; cell < rows * cols; ++cell) board.emplace_back(output);
    output.finish();
    for (int cell = 0; cell < rows * cols; ++cell) {
        const int row = cell / cols, col = cell % cols;
        const Piece& piece = board[cell];
        const auto require = [&](bool holds, const char* fault) {
            require_right(holds, "row ", row + 1, ", column ", col + 1, ": piece ", piece.serial, " ", fault);
        };
        const auto given = unused.extract(piece.serial);
        require(!given.empty(), "is not in the input, or is used twice");
        require((given.mapped() + given.mapped()).find(piece.edges) != std::string::npos, "shows no turn of its edges");
        const bool outside[] = {row == 0, col == cols - 1, row == rows - 1, col == 0};
        for (Side side : {TOP, RIGHT, BOTTOM, LEFT}) {
            require((piece.edges[side] == FRAME) == outside[side], "must have the frame outside, and only there");
        }
        require(row == 0 || piece.edges[TOP] == board[cell - cols].edges[BOTTOM], "does not fit the piece above");
        require(col == 0 || piece.edges[LEFT] == board[cell - 1].edges[RIGHT], "does not fit the piece to its left");
    }
}
