/* Uses every call of the library as a C program would. It prints what fails, and then exits with 1. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shadevet.h"

#define CHECK(condition)                                              \
    do {                                                              \
        if (!(condition)) {                                           \
            printf("line %d: failed: %s\n", __LINE__, #condition);    \
            exit(1);                                                  \
        }                                                             \
    } while (0)

#define OP(opcode, words) ((uint32_t)(words) << 16 | (opcode))
#define MAIN 0x6e69616d, 0 /* "main" */

/* A compute shader whose fourth instruction is given. */
#define SHADER(...)                                                   \
    {                                                                 \
        0x07230203, 0x00010000, 0, 5, 0,                              \
        OP(17, 2), 1,          /* OpCapability Shader */              \
        OP(14, 3), 0, 1,       /* OpMemoryModel Logical GLSL450 */    \
        OP(15, 5), 5, 1, MAIN, /* OpEntryPoint GLCompute %1 "main" */ \
        __VA_ARGS__,                                                  \
        OP(19, 2), 2,          /* %2 = OpTypeVoid */                  \
        OP(33, 3), 3, 2,       /* %3 = OpTypeFunction %2 */           \
        OP(54, 5), 2, 1, 0, 3, /* %1 = OpFunction %2 None %3 */       \
        OP(248, 2), 4,         /* %4 = OpLabel */                     \
        OP(253, 1), OP(56, 1), /* OpReturn, OpFunctionEnd */          \
    }

static const uint32_t VALID[] = SHADER(OP(16, 6), 1, 17, 1, 1, 1); /* OpExecutionMode %1 LocalSize 1 1 1 */
static const uint32_t NO_LOCAL_SIZE[] = SHADER(OP(5, 4), 1, MAIN); /* OpName %1 "main" */
static const uint32_t BAD_TARGET[] = SHADER(OP(6, 5), 2, 0, MAIN);  /* OpMemberName %2 0 "main" */

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static void verdicts(spv_context vulkan) {
    spv_const_binary_t valid = {VALID, COUNT(VALID)}, no_local_size = {NO_LOCAL_SIZE, COUNT(NO_LOCAL_SIZE)};
    spv_diagnostic diagnostic = (spv_diagnostic)&valid;
    CHECK(spvValidate(vulkan, &valid, &diagnostic) == SPV_SUCCESS && diagnostic == NULL);

    CHECK(spvValidate(vulkan, &no_local_size, &diagnostic) == SPV_ERROR_INVALID_DATA);
    CHECK(strncmp(diagnostic->error, "[VUID-StandaloneSpirv-", 22) == 0 && !diagnostic->isTextSource);
    spvDiagnosticDestroy(diagnostic);

    spv_context universal = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    CHECK(spvValidate(universal, &no_local_size, NULL) == SPV_SUCCESS);
    CHECK(spvValidateBinary(universal, BAD_TARGET, COUNT(BAD_TARGET), &diagnostic) == SPV_ERROR_INVALID_ID);
    CHECK(diagnostic->position.index == 4 && strstr(diagnostic->error, "\n  OpMemberName %void 0 \"main\"\n"));
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(universal);

    CHECK(spvValidateBinary(vulkan, VALID + 1, COUNT(VALID) - 1, NULL) == SPV_ERROR_INVALID_BINARY);
    CHECK(spvValidateBinary(vulkan, VALID, 0, NULL) == SPV_ERROR_INVALID_BINARY);
}

static void options(spv_context vulkan) {
    void (*const switches[])(spv_validator_options, bool) = {
        spvValidatorOptionsSetRelaxStoreStruct,       spvValidatorOptionsSetRelaxLogicalPointer,
        spvValidatorOptionsSetBeforeHlslLegalization, spvValidatorOptionsSetRelaxBlockLayout,
        spvValidatorOptionsSetScalarBlockLayout,      spvValidatorOptionsSetUniformBufferStandardLayout,
        spvValidatorOptionsSetSkipBlockLayout,        spvValidatorOptionsSetWorkgroupScalarBlockLayout,
        spvValidatorOptionsSetAllowLocalSizeId,       spvValidatorOptionsSetAllowOffsetTextureOperand,
        spvValidatorOptionsSetFriendlyNames,          spvValidatorOptionsSetAllowVulkan32BitBitwise,
    };
    void (*const layouts[])(spv_validator_options, uint32_t, uint32_t) = {
        spvValidatorOptionsSetBufferDescriptorLayout,  spvValidatorOptionsSetImageDescriptorLayout,
        spvValidatorOptionsSetSamplerDescriptorLayout, spvValidatorOptionsSetTensorDescriptorLayout,
    };
    spv_const_binary_t valid = {VALID, COUNT(VALID)}, bad_target = {BAD_TARGET, COUNT(BAD_TARGET)};
    spv_validator_options options = spvValidatorOptionsCreate();
    for (size_t i = 0; i < COUNT(switches); i++) switches[i](options, true), switches[i](NULL, true);
    for (size_t i = 0; i < COUNT(layouts); i++) layouts[i](options, 64, 16), layouts[i](NULL, 64, 16);
    CHECK(spvValidateWithOptions(vulkan, options, &valid, NULL) == SPV_SUCCESS);

    spv_diagnostic diagnostic;
    spvValidatorOptionsSetFriendlyNames(options, false);
    CHECK(spvValidateWithOptions(vulkan, options, &bad_target, &diagnostic) != SPV_SUCCESS);
    CHECK(!strstr(diagnostic->error, "%void") && !strstr(diagnostic->error, "%main"));
    spvDiagnosticDestroy(diagnostic);

    spvValidatorOptionsSetUniversalLimit(options, spv_validator_limit_max_id_bound, 4);
    CHECK(spvValidateWithOptions(vulkan, options, &valid, NULL) == SPV_ERROR_INVALID_BINARY);
    spvValidatorOptionsDestroy(options);
}

static void null_arguments(spv_context vulkan) {
    spv_const_binary_t valid = {VALID, COUNT(VALID)};
    spv_diagnostic diagnostic = NULL;
    CHECK(spvValidate(NULL, &valid, &diagnostic) == SPV_ERROR_INVALID_POINTER && diagnostic != NULL);
    spvDiagnosticDestroy(diagnostic);
    CHECK(spvValidate(vulkan, NULL, NULL) == SPV_ERROR_INVALID_POINTER);
    CHECK(spvValidateWithOptions(vulkan, NULL, &valid, NULL) == SPV_ERROR_INVALID_POINTER);
    CHECK(spvValidateBinary(vulkan, NULL, 5, NULL) == SPV_ERROR_INVALID_BINARY);
    CHECK(spvDiagnosticPrint(NULL) == SPV_ERROR_INVALID_DIAGNOSTIC);
    CHECK(spvDiagnosticCreate(NULL, "text") == NULL);
    CHECK(!spvParseTargetEnv(NULL, NULL));
    spvDiagnosticDestroy(NULL);
    spvValidatorOptionsDestroy(NULL);
    spvContextDestroy(NULL);
}

static void environments(void) {
    spv_target_env env;
    CHECK(spvParseTargetEnv("vulkan1.1spv1.4", &env) && env == SPV_ENV_VULKAN_1_1_SPIRV_1_4);
    CHECK(spvParseTargetEnv("opencl2.1embedded", &env) && env == SPV_ENV_OPENCL_EMBEDDED_2_1);
    CHECK(!spvParseTargetEnv("metal", &env) && env == SPV_ENV_UNIVERSAL_1_0);
    CHECK(spvParseVulkanEnv(1u << 22 | 1u << 12, 0x10500, &env) && env == SPV_ENV_VULKAN_1_2);
    CHECK(!spvParseVulkanEnv(2u << 22, 0x10000, &env));
    CHECK(strcmp(spvTargetEnvDescription(SPV_ENV_VULKAN_1_2), "SPIR-V 1.5 (under Vulkan 1.2 semantics)") == 0);
    CHECK(spvContextCreate((spv_target_env)19) == NULL && spvContextCreate((spv_target_env)27) == NULL);
    CHECK(strstr(spvSoftwareVersionDetailsString(), spvSoftwareVersionString()));
}

static void* validate_often(void* vulkan) {
    for (int round = 0; round < 200; round++) verdicts((spv_context)vulkan);
    return NULL;
}

int main(void) {
    CHECK(sizeof(void*) != 8 || (sizeof(spv_diagnostic_t) == 40 && offsetof(spv_diagnostic_t, isTextSource) == 32));
    spv_context vulkan = spvContextCreate(SPV_ENV_VULKAN_1_0);
    verdicts(vulkan);
    options(vulkan);
    null_arguments(vulkan);
    environments();

    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++) CHECK(pthread_create(&threads[i], NULL, validate_often, vulkan) == 0);
    for (size_t i = 0; i < COUNT(threads); i++) CHECK(pthread_join(threads[i], NULL) == 0);
    spvContextDestroy(vulkan);

    spv_position_t position = {0, 0, 7};
    spv_diagnostic made = spvDiagnosticCreate(&position, "made in C");
    CHECK(spvDiagnosticPrint(made) == SPV_SUCCESS);
    spvDiagnosticDestroy(made);
    return 0;
}
