// Stands in for the Vulkan loader, and passes every call to the real one, which LOADER names.
// It adds VK_KHR_pipeline_executable_properties, which lavapipe lacks, with made-up answers: one
// statistic of each type, and code as text and as bytes. It aborts on a call that the extension
// does not allow.

#define VK_NO_PROTOTYPES
#include <assert.h>
#include <dlfcn.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define EXTENSION VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME
#define STATISTICS VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR
#define CODE VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR

static PFN_vkEnumerateDeviceExtensionProperties real_list_extensions;
static PFN_vkCreateDevice real_create_device;
static PFN_vkGetDeviceProcAddr real_get_device_proc_addr;

static VkBool32 has_feature;
// The flags of the last pipeline.
static VkPipelineCreateFlags captured;

static VkResult list_extensions(VkPhysicalDevice device, const char *layer, uint32_t *count,
                                VkExtensionProperties *list) {
    VkResult result = real_list_extensions(device, layer, count, list);
    if (list) strcpy(list[*count].extensionName, EXTENSION);
    ++*count;
    return result;
}

// Takes the extension and its feature out, since the real driver knows neither.
static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
    const char *names[info->enabledExtensionCount + 1];
    VkDeviceCreateInfo changed = *info;
    changed.ppEnabledExtensionNames = names;
    changed.enabledExtensionCount = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        const char *name = info->ppEnabledExtensionNames[i];
        if (strcmp(name, EXTENSION)) names[changed.enabledExtensionCount++] = name;
    }
    assert(changed.enabledExtensionCount < info->enabledExtensionCount);
    for (VkBaseOutStructure *at = (void *)&changed; at && at->pNext; at = at->pNext) {
        VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR *next = (void *)at->pNext;
        if (next->sType ==
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR) {
            has_feature = next->pipelineExecutableInfo;
            at->pNext = next->pNext;
        }
    }
    return real_create_device(physical, &changed, allocator, device);
}

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkComputePipelineCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkPipeline *made) {
    assert(count == 1);
    VkComputePipelineCreateInfo changed = *info;
    captured = info->flags;
    changed.flags &= ~(STATISTICS | CODE);
    PFN_vkVoidFunction create = real_get_device_proc_addr(device, "vkCreateComputePipelines");
    return ((PFN_vkCreateComputePipelines)create)(device, cache, 1, &changed, allocator, made);
}

static VkResult get_executables(VkDevice device, const VkPipelineInfoKHR *info, uint32_t *count,
                                VkPipelineExecutablePropertiesKHR *list) {
    assert(device && info->pipeline && has_feature);
    *count = 1;
    if (!list) return VK_SUCCESS;
    strcpy(list->name, "made up");
    list->subgroupSize = 16;
    return VK_SUCCESS;
}

static VkResult get_statistics(VkDevice device, const VkPipelineExecutableInfoKHR *info,
                               uint32_t *count, VkPipelineExecutableStatisticKHR *list) {
    static const VkPipelineExecutableStatisticKHR all[] = {
        {.name = "Spills", .format = 0, .value.b32 = VK_TRUE},
        {.name = "Slack", .format = 1, .value.i64 = -3},
        {.name = "Instructions", .description = "How many", .format = 2, .value.u64 = 1ull << 40},
        {.name = "Occupancy", .format = 3, .value.f64 = 0.75},
    };
    assert(device && info->executableIndex == 0 && captured & STATISTICS);
    *count = sizeof all / sizeof *all;
    if (list) memcpy(list, all, sizeof all);
    return VK_SUCCESS;
}

static VkResult get_code(VkDevice device, const VkPipelineExecutableInfoKHR *info, uint32_t *count,
                         VkPipelineExecutableInternalRepresentationKHR *list) {
    static const char code[] = "load r0\nend\n";
    assert(device && info->executableIndex == 0 && captured & CODE);
    *count = 2;
    for (uint32_t i = 0; list && i < *count; i++) {
        list[i].isText = i == 1;
        strcpy(list[i].name, list[i].isText ? "Assembly" : "Binary");
        if (list[i].pData) {
            assert(list[i].dataSize >= sizeof code);
            memcpy(list[i].pData, code, sizeof code);
        }
        list[i].dataSize = sizeof code;
    }
    return VK_SUCCESS;
}

#define ANSWER(wanted, function) \
    if (!strcmp(name, #wanted)) return (PFN_vkVoidFunction)function

static PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char *name) {
    ANSWER(vkCreateComputePipelines, create_pipelines);
    ANSWER(vkGetPipelineExecutablePropertiesKHR, get_executables);
    ANSWER(vkGetPipelineExecutableStatisticsKHR, get_statistics);
    ANSWER(vkGetPipelineExecutableInternalRepresentationsKHR, get_code);
    return real_get_device_proc_addr(device, name);
}

// Answers with `function`, and keeps the loader's own for it to call.
#define WRAP(wanted, function)                 \
    if (found && !strcmp(name, #wanted)) {     \
        real_##function = (PFN_##wanted)found; \
        return (PFN_vkVoidFunction)function;   \
    }

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    void *real = dlsym(dlopen(LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
    PFN_vkVoidFunction found = ((PFN_vkGetInstanceProcAddr)real)(instance, name);
    WRAP(vkEnumerateDeviceExtensionProperties, list_extensions)
    WRAP(vkCreateDevice, create_device)
    WRAP(vkGetDeviceProcAddr, get_device_proc_addr)
    return found;
}
