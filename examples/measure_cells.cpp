// Measures the bright cells of a TIFF stack, or of each one in a folder: measure_cells stacks/ out/ [PAGE_DISTANCE]
// The last is the distance between pages, in pixels.

#include <filesystem>
#include <set>
#include <sinter/image.hpp>
#include <sinter/ndimage.hpp>

namespace sn = sinter;
namespace im = sn::image;
namespace nd = sn::ndimage;
namespace fs = std::filesystem;

namespace {

sn::Array<std::int32_t> find_cells(const sn::Array<float>& stack, double page_distance) {
  const auto smooth = nd::gaussian_filter(stack, {1 / page_distance, 1, 1});
  // Its pages are laid end to end, since a picture's third axis would be channels.
  const auto level = im::otsu_threshold(sn::reshape(smooth, {-1, stack.shape()[2]}));
  const auto mask = im::remove_small_objects(nd::binary_fill_holes(smooth > level), 30);

  // Cells that touch are parted at their waist, by a flood from the deepest point of each.
  const auto depth = nd::gaussian_filter(nd::distance_transform_edt(mask, {page_distance, 1, 1}), 1);
  const auto centres = mask && depth == nd::maximum_filter(depth, 7);
  return im::watershed(-depth, nd::label(centres, 3).labels, mask);
}

/// Returns the count of cells.
std::int64_t measure(const fs::path& file, const fs::path& folder, double page_distance) {
  const im::FileInfo info = im::inspect(file);
  if (info.pages == 1 || info.channels > 1)
    throw sn::Error("the shape " + to_string(info.shape) + " is not that of a stack of gray pages");
  const auto stack = im::read_as<float>(file);
  const auto labels = find_cells(stack, page_distance);
  const im::Regions cells = im::regionprops(labels, stack);

  const std::vector columns{sn::astype<double>(cells.label), cells.area * page_distance, cells.centroid,
                            cells.intensity_mean};
  const fs::path stem = folder / file.filename();
  sn::savetxt(fs::path(stem) += ".csv", sn::column_stack(columns),
              {.delimiter = ",", .header = "label,volume,page,row,column,intensity"});
  im::write_stack(fs::path(stem) += ".labels.tif", labels);
  return cells.label.size();
}

std::set<fs::path> stacks_in(const fs::path& place) {
  if (!fs::is_directory(place)) return {place};
  std::set<fs::path> files;
  for (const fs::directory_entry& listed : fs::directory_iterator(place)) {
    const fs::path& entry = listed.path();
    const bool is_tiff = std::set<fs::path>{".tif", ".tiff", ".TIF", ".TIFF"}.contains(entry.extension());
    if (is_tiff && entry.stem().extension() != ".labels") files.insert(entry);
  }
  if (files.empty()) throw sn::Error(place.string() + " has no TIFF files");
  return files;
}

}  // namespace

int main(int argc, char** argv) try {
  char* rest = nullptr;
  const double page_distance = argc == 4 ? std::strtod(argv[3], &rest) : 1;
  if (argc < 3 || argc > 4 || !(page_distance > 0) || (rest != nullptr && *rest != 0))
    throw sn::Error("usage: measure_cells STACK|FOLDER OUTPUT_FOLDER [PAGE_DISTANCE]");
  const std::set<fs::path> files = stacks_in(argv[1]);
  fs::create_directories(argv[2]);
  int done = 0, failed = 0;
  for (const fs::path& file : files) {
    std::cout << '[' << ++done << '/' << files.size() << "] " << file.filename().string() << ": " << std::flush;
    try {
      std::cout << measure(file, argv[2], page_distance) << " cells\n";
    } catch (const sn::Error& error) {  // a bad file does not stop the others
      std::cout << "failed" << std::endl;
      std::cerr << file.string() << ": " << error.what() << '\n';
      ++failed;
    }
  }
  return failed == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
