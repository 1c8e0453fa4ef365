#pragma once

// Every test is compiled with this file, and so names the things of any folder without their namespace.

namespace verto {

namespace tokenizer {}
namespace metrics {}
namespace data {}
namespace search {}
namespace model {}
namespace cpu {}
namespace translate {}
namespace training {}
namespace libtorch {}
namespace pipeline {}
namespace convert {}

using namespace tokenizer;
using namespace metrics;
using namespace data;
using namespace search;
using namespace model;
using namespace cpu;
using namespace translate;
using namespace training;
using namespace libtorch;
using namespace pipeline;
using namespace convert;

}  // namespace verto
