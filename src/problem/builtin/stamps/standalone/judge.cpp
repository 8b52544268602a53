// The checker and input validator of Colorful Stamps.
//
// All colours survive exactly when no stamp is pressed while a larger one is unused, and the columns
// of each press lie within those of the previous press of its height and of the next press that is
// one row shorter; and likewise for rows and widths.

#include "judge.h"

constexpr int MAX_SIDE = 4000, CONTEST_SIDE = 400;

struct Starts {
    int least, most;

    void narrow(int from, int to) { least = std::max(least, from), most = std::min(most, to); }
};

// Rows or columns. A stamp has its length along the axis and its breadth across it.
struct Axis {
    // By breadth, the length of the next such press, and where it may start.
    std::vector<int> lengths;
    std::vector<Starts> starts;

    explicit Axis(int side) : lengths(side + 1, side), starts(side + 1, {1, 1}) {}

    bool press(int breadth, int length, int start) {
        if (length != lengths[breadth] || start < starts[breadth].least || start > starts[breadth].most) return false;
        lengths[breadth] = length - 1;
        starts[breadth] = {start, start + 1};
        starts[breadth - 1].narrow(start + length - lengths[breadth - 1], start);
        return true;
    }

    // Whether the coming presses can lie on nested intervals, one of each length.
    bool is_completable() const {
        const int side = lengths.size() - 1;
        std::vector<Starts> by_length(side + 1, {1, side});
        by_length[side] = {1, 1};
        for (int breadth = 1; breadth <= side; ++breadth) {
            by_length[lengths[breadth]].narrow(starts[breadth].least, starts[breadth].most);
        }
        for (int length = 1; length <= side; ++length) {
            if (length > 1) by_length[length].narrow(by_length[length - 1].least - 1, by_length[length - 1].most);
            if (by_length[length].least > by_length[length].most) return false;
        }
        return true;
    }
};

struct Board {
    int side, given;
    Axis rows, columns;

    explicit Board(Reader& input)
        : side(input.number("a board's side", 1, MAX_SIDE, ' ')),
          given(input.number("the number of given presses", 0, side * side, '\n')),
          rows(side),
          columns(side) {
        for (int number = 1; number <= given; ++number) {
            require_valid(press(input), "no completion exists after given press ", number);
        }
    }

    // Reads a press, and says whether it keeps the rules.
    bool press(Reader& text) {
        const int height = text.number("a stamp's height", 1, side, ' ');
        const int width = text.number("a stamp's width", 1, side, ' ');
        const int top = text.number("a press's top row", 1, side + 1 - height, ' ');
        const int left = text.number("a press's left column", 1, side + 1 - width, '\n');
        return rows.press(width, height, top) && columns.press(height, width, left);
    }
};

int count_boards(Reader& input) { return input.number("the number of boards", 1, MAX_SIDE * MAX_SIDE, '\n'); }

void validate(Reader& input, Bounds bounds) {
    const int longest = bounds.contest ? CONTEST_SIDE : MAX_SIDE;
    for (int boards = count_boards(input), number = 1, cells = 0; number <= boards; ++number) {
        const Board board(input);
        cells += board.side * board.side;
        require_valid(cells <= longest * longest, "board ", number, " brings the cells to ", cells);
        require_valid(uint64_t(board.side) <= bounds.max, "board ", number, " has the side ", board.side);
        require_valid(!bounds.contest || (board.side > 1 && board.given < board.side * board.side), "board ", number,
                      " has one cell, or no press left");
        require_valid(board.rows.is_completable() && board.columns.is_completable(), "board ", number,
                      " has no completion");
    }
    input.finish();
}

void check(Reader& input, Reader& output) {
    for (int boards = count_boards(input), number = 1; number <= boards; ++number) {
        Board board(input);
        for (int press = 1; press <= board.side * board.side - board.given; ++press) {
            require_right(board.press(output), "board ", number, ": press ", press,
                          " of the answer repeats a stamp, or some colour can no longer survive");
        }
    }
    output.finish();
}
