; Stretches a row of texels over the grid, as this kernel does:
;
;   constant float gain [[function_constant(0)]];
;
;   kernel void stretch(texture2d<float> picture, device float* out,
;                       uint x [[thread_position_in_grid]], uint width [[threads_per_grid]]) {
;     constexpr sampler smooth(filter::linear, address::clamp_to_edge);
;     out[x] = gain * picture.sample(smooth, float2((x + 0.5) / width, 0.5), level(0)).r;
;   }

target triple = "air64-apple-macosx14.0.0"

@gain.MTL_FC_INIT_0_f = internal addrspace(2) externally_initialized constant float undef, section "air.fc_initializer"
@__air_sampler_state = internal addrspace(2) constant i64 34901797601020489

define void @stretch(ptr addrspace(1) %picture, ptr addrspace(1) %out, i32 %x, i32 %width) {
  %left = uitofp i32 %x to float
  %whole = uitofp i32 %width to float
  %centre = fadd float %left, 0.5
  %u = fdiv float %centre, %whole
  %uv = insertelement <2 x float> <float poison, float 0.5>, float %u, i32 0
  %sample = call { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1) %picture, ptr addrspace(2) @__air_sampler_state, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 true, float 0.0, float 0.0, i32 0)
  %texel = extractvalue { <4 x float>, i8 } %sample, 0
  %red = extractelement <4 x float> %texel, i32 0
  %gain = load float, ptr addrspace(2) @gain.MTL_FC_INIT_0_f
  %value = fmul float %gain, %red
  %at = getelementptr float, ptr addrspace(1) %out, i32 %x
  store float %value, ptr addrspace(1) %at, align 4
  ret void
}

declare { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i1, float, float, i32)

!air.kernel = !{!0}
!air.function_constants = !{!5}
!air.sampler_states = !{!6}
!0 = !{ptr @stretch, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"picture"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_name", !"float", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"x"}
!4 = !{i32 3, !"air.threads_per_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"width"}
!5 = !{ptr addrspace(2) @gain.MTL_FC_INIT_0_f, !"float", !"gain", i32 0, i1 true}
!6 = !{!"air.sampler_state", ptr addrspace(2) @__air_sampler_state}
