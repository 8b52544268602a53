// Wrong on purpose: it takes the first piece that fits each cell, and never takes one back.

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

struct Piece {
    std::string serial, edges = "0000";  // top, right, bottom, left
};

int main() {
    int rows, cols;
    std::cin >> rows >> cols;
    std::vector<Piece> board(rows * cols);
    for (Piece& piece : board) {
        std::cin >> piece.serial;
        for (char& edge : piece.edges) std::cin >> edge;
    }
    for (int cell = 0; cell < rows * cols; ++cell) {
        const int row = cell / cols, col = cell % cols;
        const auto fits_in_some_turn = [&](Piece& piece) {
            std::string& edges = piece.edges;
            for (int turn = 0; turn < 4; ++turn) {
                if (edges[0] == (row > 0 ? board[cell - cols].edges[2] : '0') &&
                    edges[3] == (col > 0 ? board[cell - 1].edges[1] : '0') &&
                    (edges[1] == '0') == (col == cols - 1) && (edges[2] == '0') == (row == rows - 1)) {
                    return true;
                }
                std::rotate(edges.begin(), edges.begin() + 1, edges.end());
            }
            return false;
        };
        for (int other = cell; other < rows * cols; ++other) {
            if (!fits_in_some_turn(board[other])) continue;
            std::swap(board[cell], board[other]);
            break;  // The mistake: another piece that fits may be the right one.
        }
        std::cout << board[cell].serial;
        for (char edge : board[cell].edges) std::cout << ' ' << edge;
        std::cout << '\n';
    }
}
