// Too slow: iterative deepening with nothing to prune by. Each further move takes twelve times as long.

#include <iostream>
#include <string>
#include <vector>

constexpr char FACES[] = "UFLRBD";
// Stickers are numbered in the input's order. Both tables go clockwise round a face.
constexpr int BORDER[8] = {0, 1, 2, 5, 8, 7, 6, 3};
constexpr int NEIGHBOURS[6][12] = {
    {9, 10, 11, 18, 19, 20, 36, 37, 38, 27, 28, 29}, {6, 7, 8, 27, 30, 33, 47, 46, 45, 26, 23, 20},
    {0, 3, 6, 9, 12, 15, 45, 48, 51, 44, 41, 38},    {11, 14, 17, 2, 5, 8, 42, 39, 36, 47, 50, 53},
    {2, 1, 0, 18, 21, 24, 51, 52, 53, 35, 32, 29},   {15, 16, 17, 33, 34, 35, 42, 43, 44, 24, 25, 26},
};

struct Move {
    int face;
    bool clockwise;
};

std::string turned(const std::string& cube, Move move) {
    const int quarters = move.clockwise ? 1 : 3, first = 9 * move.face;
    const int* ring = NEIGHBOURS[move.face];
    std::string result = cube;
    for (int i = 0; i < 12; ++i) result[ring[(i + 3 * quarters) % 12]] = cube[ring[i]];
    for (int i = 0; i < 8; ++i) result[first + BORDER[(i + 2 * quarters) % 8]] = cube[first + BORDER[i]];
    return result;
}

bool reach(const std::string& cube, const std::string& goal, int depth, std::vector<Move>& path) {
    if (depth == 0) return cube == goal;
    for (int face = 0; face < 6; ++face) {
        for (bool clockwise : {true, false}) {
            path.push_back({face, clockwise});
            if (reach(turned(cube, path.back()), goal, depth - 1, path)) return true;
            path.pop_back();
        }
    }
    return false;
}

int main() {
    std::string given, solved, token;
    while (std::cin >> token) {
        if (token.size() == 9) given += token;
    }
    for (int face = 0; face < 6; ++face) solved.append(9, given[9 * face + 4]);

    std::vector<Move> path;
    for (int depth = 0; !reach(given, solved, depth, path);) ++depth;
    std::cout << path.size() << '\n';
    for (Move move : path) std::cout << FACES[move.face] << (move.clockwise ? " " : "i ");
    std::cout << '\n';
}
