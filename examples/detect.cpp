// Find targets in a gray frame with an OpenVINO drop-in. docs/drop-in.md shows how to build it.
//
//     detect out/artifacts/openvino-fp32-dropin/model_openvino_model/model.xml frame.pgm

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <openvino/openvino.hpp>
#include <vector>

constexpr float CONF = 0.25f, IOU = 0.7f;

struct Frame {
    int width = 0, height = 0;
    std::vector<unsigned char> pixels;
};

struct Box {
    float x1, y1, x2, y2, score;
    int label;
};

// A binary PGM of 8 bits stands in for your camera.
Frame read_frame(const char* path) {
    std::ifstream file(path, std::ios::binary);
    Frame frame;
    std::string kind;
    int white = 0;
    file >> kind >> frame.width >> frame.height >> white;
    if (kind != "P5" || white != 255) throw std::runtime_error("Give a binary PGM of 8 bits, with no comment in it.");
    frame.pixels.resize(size_t(frame.width) * frame.height);
    file.ignore().read(reinterpret_cast<char*>(frame.pixels.data()), frame.pixels.size());
    if (!file) throw std::runtime_error("The PGM file is cut short.");
    return frame;
}

float bilinear(const Frame& frame, float x, float y) {
    x = std::clamp(x, 0.f, frame.width - 1.f);
    y = std::clamp(y, 0.f, frame.height - 1.f);
    auto at = [&](int column, int row) {
        return float(frame.pixels[std::min(row, frame.height - 1) * frame.width + std::min(column, frame.width - 1)]);
    };
    int column = x, row = y;
    float above = std::lerp(at(column, row), at(column + 1, row), x - column);
    float below = std::lerp(at(column, row + 1), at(column + 1, row + 1), x - column);
    return std::round(std::lerp(above, below, y - row));
}

bool overlaps(const Box& a, const Box& b) {
    float shared = std::max(0.f, std::min(a.x2, b.x2) - std::max(a.x1, b.x1)) *
                   std::max(0.f, std::min(a.y2, b.y2) - std::max(a.y1, b.y1));
    float both = (a.x2 - a.x1) * (a.y2 - a.y1) + (b.x2 - b.x1) * (b.y2 - b.y1) - shared;
    return a.label == b.label && shared > IOU * both;
}

int main(int count, char** arguments) try {
    if (count != 3) throw std::runtime_error("usage: detect MODEL.xml FRAME.pgm");
    Frame frame = read_frame(arguments[2]);
    ov::Core core;
    ov::InferRequest request = core.compile_model(arguments[1], "CPU").create_infer_request();

    // Letterbox the frame into every channel, as floats from 0 to 1.
    ov::Tensor input = request.get_input_tensor();
    int channels = input.get_shape()[1], height = input.get_shape()[2], width = input.get_shape()[3];
    float zoom = std::min(float(height) / frame.height, float(width) / frame.width);
    int rows = std::lround(frame.height * zoom), columns = std::lround(frame.width * zoom);
    int top = (height - rows) / 2, left = (width - columns) / 2;
    float* planes = input.data<float>();
    std::fill_n(planes, input.get_size(), 114 / 255.f);
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++) {
            float gray = bilinear(frame, (x + .5f) * frame.width / columns - .5f, (y + .5f) * frame.height / rows - .5f);
            for (int c = 0; c < channels; c++) planes[(c * height + top + y) * width + left + x] = gray / 255;
        }

    request.infer();

    // The output has a column for each grid cell: centre x and y, width, height, and each class's score.
    ov::Tensor output = request.get_output_tensor();
    if (output.get_shape()[2] == 6) throw std::runtime_error("This example is for a drop-in without --nms-free.");
    int classes = output.get_shape()[1] - 4, cells = output.get_shape()[2];
    const float* table = output.data<float>();
    std::vector<Box> found, kept;
    for (int cell = 0; cell < cells; cell++) {
        auto value = [&](int row) { return table[row * cells + cell]; };
        int best = 0;
        for (int label = 1; label < classes; label++)
            if (value(4 + label) > value(4 + best)) best = label;
        if (value(4 + best) <= CONF) continue;
        float x = value(0) - left, y = value(1) - top, across = value(2) / 2, down = value(3) / 2;
        found.push_back({(x - across) / zoom, (y - down) / zoom, (x + across) / zoom, (y + down) / zoom, value(4 + best), best});
    }
    std::ranges::sort(found, std::greater(), &Box::score);
    for (const Box& box : found)
        if (std::ranges::none_of(kept, [&](const Box& better) { return overlaps(box, better); })) kept.push_back(box);
    for (const Box& b : kept) std::printf("%.2f %.2f %.2f %.2f %.4f %d\n", b.x1, b.y1, b.x2, b.y2, b.score, b.label);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
