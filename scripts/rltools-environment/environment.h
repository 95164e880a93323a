// An environment for compare_rltools.py that does no work. Its one number is the last action.
#include <rl_tools/rl/environments/environments.h>

namespace idle {
struct Settings {};
struct Memory {
    static constexpr int DIM = 1;
    float action = 0;
};
struct Features {
    static constexpr int DIM = 64;
};
struct Tag {};

template <typename Float, typename Size>
struct Environment : Tag, rl_tools::rl::environments::Environment<Float, Size> {
    using T = Float;
    using TI = Size;
    using Parameters = Settings;
    using State = Memory;
    using Observation = Features;
    using ObservationPrivileged = Features;
    static constexpr Size ACTION_DIM = 2, EPISODE_STEP_LIMIT = 1000;
};
}  // namespace idle

template <typename Float, typename Size>
using ENVIRONMENT_FACTORY = idle::Environment<Float, Size>;

// RLtools finds these by overloading. Each takes the device and the environment first.
namespace rl_tools {
template <typename Device> void malloc(Device&, const idle::Tag&) {}
template <typename Device> void free(Device&, const idle::Tag&) {}
template <typename Device> void init(Device&, const idle::Tag&) {}
template <typename Device, typename... Rest> void initial_parameters(Device&, const idle::Tag&, Rest&&...) {}
template <typename Device, typename... Rest> void sample_initial_parameters(Device&, const idle::Tag&, Rest&&...) {}
template <typename Device, typename... Rest> void initial_state(Device&, const idle::Tag&, Rest&&...) {}
template <typename Device, typename... Rest> void sample_initial_state(Device&, const idle::Tag&, Rest&&...) {}
template <typename Device, typename... Rest> bool terminated(Device&, const idle::Tag&, Rest&&...) { return false; }

template <typename Device, typename Action, typename Random>
float step(Device&, const idle::Tag&, idle::Settings, idle::Memory, const Action& action, idle::Memory& after, Random&) {
    after.action = get(action, 0, 0) < 0 ? -1 : 1;
    return 1;
}

template <typename Device, typename... Rest>
float reward(Device&, const idle::Tag&, idle::Settings, idle::Memory memory, Rest&&...) {
    return memory.action / 8;
}

template <typename Device, typename Row, typename Random>
void observe(Device&, const idle::Tag&, idle::Settings, idle::Memory memory, idle::Features, Row& row, Random&) {
    for (int feature = 0; feature < idle::Features::DIM; ++feature) {
        set(row, 0, feature, memory.action / 2 + feature / 128.0f);
    }
}
}  // namespace rl_tools
