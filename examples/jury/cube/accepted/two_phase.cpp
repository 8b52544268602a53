// Kociemba's two phases. The first reaches the cubes that turns of UP and DOWN and half turns of
// the sides can solve, and the second solves those. Each phase follows three simplified paintings
// of the cube, and prunes by tables of how far two of them are from solved.

#include <array>
#include <iostream>
#include <string>
#include <unordered_map>
#include <vector>

using Cube = std::string;  // For each sticker in the input's order, the face of its colour.
constexpr char FACES[] = "UFLRBD";
// Both tables go clockwise round a face.
constexpr int BORDER[8] = {0, 1, 2, 5, 8, 7, 6, 3};
constexpr int NEIGHBOURS[6][12] = {
    {9, 10, 11, 18, 19, 20, 36, 37, 38, 27, 28, 29}, {6, 7, 8, 27, 30, 33, 47, 46, 45, 26, 23, 20},
    {0, 3, 6, 9, 12, 15, 45, 48, 51, 44, 41, 38},    {11, 14, 17, 2, 5, 8, 42, 39, 36, 47, 50, 53},
    {2, 1, 0, 18, 21, 24, 51, 52, 53, 35, 32, 29},   {15, 16, 17, 33, 34, 35, 42, 43, 44, 24, 25, 26},
};
constexpr int EDGES[12][2] = {{7, 10},  {3, 19},  {1, 37},  {5, 28},  {46, 16}, {48, 25},
                              {52, 43}, {50, 34}, {12, 23}, {14, 30}, {41, 21}, {39, 32}};
// A deeper second phase costs more than another first one.
constexpr int LONGEST_FINISH = 12;

struct Move {
    int face, quarters;
};

Cube turned(const Cube& cube, Move move) {
    const int first = 9 * move.face, *ring = NEIGHBOURS[move.face];
    Cube result = cube;
    for (int i = 0; i < 12; ++i) result[ring[(i + 3 * move.quarters) % 12]] = cube[ring[i]];
    for (int i = 0; i < 8; ++i) result[first + BORDER[(i + 2 * move.quarters) % 8]] = cube[first + BORDER[i]];
    return result;
}

int axis(char face) { return face == 'U' || face == 'D' ? 0 : face == 'F' || face == 'B' ? 1 : 2; }

// The middle layer's edges, the other edges and the corners. The first phase sees only where the
// former are, and how the edges are flipped and the corners twisted.
std::array<Cube, 3> paintings(const Cube& cube, bool second) {
    Cube middle(54, '.'), edges = middle, corners = middle;
    for (const auto& edge : EDGES) {
        int one = edge[0], other = edge[1];
        if (axis(cube[one]) > axis(cube[other])) std::swap(one, other);
        const bool in_middle = axis(cube[one]) > 0;
        for (int sticker : {one, other}) {
            if (in_middle) middle[sticker] = second ? cube[sticker] : '#';
            if (second ? !in_middle : sticker == one) edges[sticker] = second ? cube[sticker] : '#';
        }
    }
    for (int face = 0; face < 54; face += 9) {
        for (int at : {face, face + 2, face + 6, face + 8}) corners[at] = second ? cube[at] : "#.."[axis(cube[at])];
    }
    return {middle, edges, corners};
}

struct Phase {
    using State = std::array<int, 3>;  // The number of each painting; 0 is solved.
    bool second;
    std::vector<Move> moves;
    std::unordered_map<Cube, int> numbers[3];
    std::vector<int> after[3];             // By number and move.
    std::vector<signed char> distance[3];  // By the numbers of that painting and of the middle's.

    Phase(const Cube& solved, bool second) : second(second) {
        for (int face = 0; face < 6; ++face) {
            for (int quarters : {1, 2, 3}) {
                if (!second || quarters == 2 || axis(FACES[face]) == 0) moves.push_back({face, quarters});
            }
        }
        for (int part = 0; part < 3; ++part) {
            std::vector<Cube> found = {paintings(solved, second)[part]};
            numbers[part][found[0]] = 0;
            for (size_t next = 0; next < found.size(); ++next) {
                for (Move move : moves) {
                    const auto [entry, is_new] = numbers[part].try_emplace(turned(found[next], move), found.size());
                    if (is_new) found.push_back(entry->first);
                    after[part].push_back(entry->second);
                }
            }
            if (part > 0) measure(part);
        }
    }

    void measure(int part) {
        const int width = numbers[0].size(), count = moves.size();
        distance[part].assign(numbers[part].size() * width, -1);
        distance[part][0] = 0;
        std::vector<int> queue = {0};
        size_t next = 0;
        for (; queue.size() < distance[part].size() * 3 / 4; ++next) {
            const int from = queue[next], own = from / width * count, middle = from % width * count;
            for (int move = 0; move < count; ++move) {
                const int to = after[part][own + move] * width + after[0][middle + move];
                if (distance[part][to] >= 0) continue;
                distance[part][to] = distance[part][from] + 1;
                queue.push_back(to);
            }
        }
        // The last quarter would take most of the time, and a lower bound serves as well.
        for (auto& entry : distance[part]) {
            if (entry < 0) entry = distance[part][queue[next]] + 1;
        }
    }

    // Extends `path` by up to `longest` moves that end this phase, until `accept` is content.
    template <class Accept>
    bool solve(Cube cube, int longest, std::vector<Move>& path, Accept accept) const {
        for (Move move : path) cube = turned(cube, move);
        const auto parts = paintings(cube, second);
        const State start = {numbers[0].at(parts[0]), numbers[1].at(parts[1]), numbers[2].at(parts[2])};
        for (int depth = 0; depth <= longest; ++depth) {
            if (search(start, depth, -1, path, accept)) return true;
        }
        return false;
    }

    template <class Accept>
    bool search(State state, int depth, int last_face, std::vector<Move>& path, Accept accept) const {
        for (int part : {1, 2}) {
            if (distance[part][state[part] * numbers[0].size() + state[0]] > depth) return false;
        }
        if (depth == 0) return accept();
        for (size_t move = 0; move < moves.size(); ++move) {
            // Opposite faces, whose numbers add up to 5, are turned in one order only.
            const int face = moves[move].face;
            if (face == last_face || (face + last_face == 5 && face < last_face)) continue;
            State next;
            for (int part = 0; part < 3; ++part) next[part] = after[part][state[part] * moves.size() + move];
            path.push_back(moves[move]);
            if (search(next, depth - 1, face, path, accept)) return true;
            path.pop_back();
        }
        return false;
    }
};

int main() {
    std::string colours, name, stickers, centres;
    while (std::cin >> name >> stickers) colours += stickers, centres += stickers[4];
    Cube cube, solved;
    for (char colour : colours) cube += FACES[centres.find(colour)];
    for (int face = 0; face < 6; ++face) solved.append(9, FACES[face]);

    const Phase first(solved, false), second(solved, true);
    std::vector<Move> path;
    first.solve(cube, 20, path, [&] { return second.solve(cube, LONGEST_FINISH, path, [] { return true; }); });

    std::string answer;
    int count = 0;
    for (Move move : path) {
        for (int times = move.quarters == 2 ? 2 : 1; times > 0; --times) {
            answer += std::string(count++ > 0, ' ') + FACES[move.face] + (move.quarters == 3 ? "i" : "");
        }
    }
    std::cout << count << '\n' << answer << '\n';
}
