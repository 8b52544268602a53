// Too slow: the textbook backtracker. It tries every piece in every turn at every cell, and goes
// through a dead end again for each order of equal pieces.

#include <algorithm>
#include <array>
#include <iostream>
#include <string>
#include <vector>

enum Side { TOP, RIGHT, BOTTOM, LEFT };

struct Piece {
    std::string serial;
    std::array<char, 4> edges;
    bool used = false;
};

int rows, cols;
std::vector<Piece> pieces, board;

bool fits(const Piece& piece, int cell) {
    const int row = cell / cols, col = cell % cols;
    const bool outside[] = {row == 0, col == cols - 1, row == rows - 1, col == 0};
    for (Side side : {TOP, RIGHT, BOTTOM, LEFT}) {
        if ((piece.edges[side] == '0') != outside[side]) return false;
    }
    if (col > 0 && piece.edges[LEFT] != board[cell - 1].edges[RIGHT]) return false;
    return row == 0 || piece.edges[TOP] == board[cell - cols].edges[BOTTOM];
}

bool fill(int cell) {
    if (cell == rows * cols) return true;
    for (Piece& piece : pieces) {
        if (piece.used) continue;
        piece.used = true;
        for (int turn = 0; turn < 4; ++turn) {
            if (fits(piece, cell)) {
                board[cell] = piece;
                if (fill(cell + 1)) return true;
            }
            std::rotate(piece.edges.begin(), piece.edges.begin() + 1, piece.edges.end());
        }
        piece.used = false;
    }
    return false;
}

int main() {
    std::cin >> rows >> cols;
    pieces.resize(rows * cols);
    board.resize(rows * cols);
    for (Piece& piece : pieces) {
        std::cin >> piece.serial;
        for (char& edge : piece.edges) std::cin >> edge;
    }
    fill(0);
    for (const Piece& piece : board) {
        std::cout << piece.serial;
        for (char edge : piece.edges) std::cout << ' ' << edge;
        std::cout << '\n';
    }
}
