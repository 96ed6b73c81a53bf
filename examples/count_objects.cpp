// Counts and measures the bright objects of a picture: count_objects coins.png out/

#include <filesystem>
#include <sinter/image.hpp>
#include <sinter/ndimage.hpp>

namespace sn = sinter;
namespace im = sn::image;
namespace nd = sn::ndimage;

int main(int argc, char** argv) try {
  if (argc != 3) throw sn::Error("usage: count_objects PICTURE FOLDER");
  const std::filesystem::path folder = argv[2];
  const auto gray = im::gray(im::read(argv[1], 0));

  // The top-hat takes away uneven light. Its window must be larger than any object.
  const auto evened = nd::white_tophat(gray, 101);
  const auto solid = nd::binary_fill_holes(nd::binary_closing(evened > im::otsu_threshold(evened), 3));
  const nd::Labelled objects = nd::label(im::remove_small_objects(im::clear_border(solid), 100));
  const im::Regions regions = im::regionprops(objects);

  const auto table = sn::column_stack(
      std::vector{sn::astype<double>(regions.label), sn::astype<double>(regions.area), regions.centroid});
  const auto ground = gray(sn::ellipsis, sn::newaxis);
  const auto overlay = sn::where(objects.labels(sn::ellipsis, sn::newaxis) > 0,
                                 im::blend(ground, im::label_colours(objects.labels), 0.6), ground);
  sn::eval(table, overlay);  // one build serves both

  std::filesystem::create_directories(folder);
  sn::savetxt(folder / "objects.csv", table, {.delimiter = ",", .header = "label,area,row,column"});
  im::write(folder / "overlay.png", overlay);
  std::cout << objects.count << " objects: see objects.csv and overlay.png in " << folder.string() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
