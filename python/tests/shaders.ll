; Kernels with every kind of argument, and a pair of functions to draw with.

@given = internal addrspace(2) externally_initialized constant i8 undef, section "air.fc_initializer", align 1
@step = internal addrspace(2) externally_initialized constant float undef, section "air.fc_initializer", align 4
@on = internal addrspace(2) global i8 0, align 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() section "air.static_init" {
  %on = load i8, ptr addrspace(2) @given
  store i8 %on, ptr addrspace(2) @on
  ret void
}

; out[i] = in[i] * gain + offsets[i & 1]
define void @scale(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(2) %gain, ptr addrspace(2) %offsets, i32 %i) {
  %from = getelementptr float, ptr addrspace(1) %in, i32 %i
  %x = load float, ptr addrspace(1) %from, align 4
  %g = load float, ptr addrspace(2) %gain, align 4
  %which = and i32 %i, 1
  %at = getelementptr i16, ptr addrspace(2) %offsets, i32 %which
  %offset = load i16, ptr addrspace(2) %at, align 2
  %o = sitofp i16 %offset to float
  %product = fmul float %x, %g
  %y = fadd float %product, %o
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  store float %y, ptr addrspace(1) %to, align 4
  ret void
}

; Copies the words of a struct, to show where its members lie.
define void @words(ptr addrspace(2) %p, ptr addrspace(1) %out, i32 %i) {
  %from = getelementptr i32, ptr addrspace(2) %p, i32 %i
  %word = load i32, ptr addrspace(2) %from, align 4
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %word, ptr addrspace(1) %to, align 4
  ret void
}

; links.to[i] = links.from[i] + links.inner->bias
define void @follow(ptr addrspace(2) %links, i32 %i) {
  %all = load [3 x ptr addrspace(1)], ptr addrspace(2) %links, align 8
  %source = extractvalue [3 x ptr addrspace(1)] %all, 0
  %target = extractvalue [3 x ptr addrspace(1)] %all, 1
  %inner = extractvalue [3 x ptr addrspace(1)] %all, 2
  %from = getelementptr float, ptr addrspace(1) %source, i32 %i
  %x = load float, ptr addrspace(1) %from, align 4
  %bias = load float, ptr addrspace(1) %inner, align 4
  %y = fadd float %x, %bias
  %to = getelementptr float, ptr addrspace(1) %target, i32 %i
  store float %y, ptr addrspace(1) %to, align 4
  ret void
}

; Takes a number as an address, writes there, and keeps what it reads back.
define void @wild(ptr addrspace(1) %numbers) {
  %number = load i64, ptr addrspace(1) %numbers, align 8
  %pointer = inttoptr i64 %number to ptr addrspace(1)
  store i64 7, ptr addrspace(1) %pointer, align 8
  %next = getelementptr i64, ptr addrspace(1) %pointer, i32 1
  %found = load i64, ptr addrspace(1) %next, align 8
  store i64 %found, ptr addrspace(1) %numbers, align 8
  ret void
}

; Reverses each threadgroup's numbers, and with `has_bias` adds `bias`. It always adds `step`.
define void @reverse(ptr addrspace(1) %values, ptr addrspace(3) %tile, ptr addrspace(2) %bias, i32 %i, i32 %t, i32 %n) {
entry:
  %at = getelementptr float, ptr addrspace(1) %values, i32 %i
  %x = load float, ptr addrspace(1) %at, align 4
  %own = getelementptr float, ptr addrspace(3) %tile, i32 %t
  store float %x, ptr addrspace(3) %own, align 4
  call void @air.wg.barrier(i32 2, i32 1)
  %back = xor i32 %t, -1
  %mirror = add i32 %n, %back
  %other = getelementptr float, ptr addrspace(3) %tile, i32 %mirror
  %taken = load float, ptr addrspace(3) %other, align 4
  %step = load float, ptr addrspace(2) @step
  %y = fadd float %taken, %step
  %on = load i8, ptr addrspace(2) @on
  %has_bias = icmp ne i8 %on, 0
  br i1 %has_bias, label %add, label %end
add:
  %b = load float, ptr addrspace(2) %bias, align 4
  %biased = fadd float %y, %b
  br label %end
end:
  %result = phi float [ %y, %entry ], [ %biased, %add ]
  store float %result, ptr addrspace(1) %at, align 4
  ret void
}

; Samples `source` at the middle of each texel of `target`, which is 4 wide.
define void @enlarge(ptr addrspace(1) %source, ptr addrspace(2) %filter, ptr addrspace(1) %target, <2 x i32> %at) {
  %place = uitofp <2 x i32> %at to <2 x float>
  %middle = fadd <2 x float> %place, <float 0.5, float 0.5>
  %uv = fmul <2 x float> %middle, <float 0.25, float 1.0>
  %color = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %source, ptr addrspace(2) %filter, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  call void @air.write_texture_2d.v4f32(ptr addrspace(1) %target, <2 x i32> %at, <4 x float> %color, i32 0, i32 2)
  ret void
}

; out[i] = the sum of points[i]
define void @total(ptr addrspace(1) %points, ptr addrspace(1) %out, i32 %i) {
  %from = getelementptr <3 x float>, ptr addrspace(1) %points, i32 %i
  %point = load <3 x float>, ptr addrspace(1) %from, align 16
  %sum = call float @air.dot.v3f32(<3 x float> %point, <3 x float> <float 1.0, float 1.0, float 1.0>)
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  store float %sum, ptr addrspace(1) %to, align 4
  ret void
}

define <{ <4 x float>, <4 x float> }> @place(<3 x float> %at, <4 x float> %color, ptr addrspace(2) %shift) {
  %by = load <3 x float>, ptr addrspace(2) %shift, align 16
  %moved = fadd <3 x float> %at, %by
  %position = shufflevector <3 x float> %moved, <3 x float> <float 1.0, float 1.0, float 1.0>, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %with = insertvalue <{ <4 x float>, <4 x float> }> poison, <4 x float> %position, 0
  %result = insertvalue <{ <4 x float>, <4 x float> }> %with, <4 x float> %color, 1
  ret <{ <4 x float>, <4 x float> }> %result
}

define <4 x float> @paint(<4 x float> %color, ptr addrspace(2) %tint) {
  %by = load <4 x float>, ptr addrspace(2) %tint, align 16
  %result = fmul <4 x float> %color, %by
  ret <4 x float> %result
}

declare void @air.wg.barrier(i32, i32)
declare float @air.dot.v3f32(<3 x float>, <3 x float>)
declare <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i1, float, i32)
declare void @air.write_texture_2d.v4f32(ptr addrspace(1), <2 x i32>, <4 x float>, i32, i32)

!air.function_constants = !{!90, !91}
!air.kernel = !{!0, !10, !20, !30, !40, !50, !60}
!air.vertex = !{!70}
!air.fragment = !{!80}

!0 = !{ptr @scale, !{}, !{!1, !2, !3, !4, !5}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 1, !"air.arg_type_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"in"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.buffer", !"air.buffer_size", i32 4, !"air.location_index", i32 2, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"gain"}
!4 = !{i32 3, !"air.buffer", !"air.location_index", i32 5, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_size", i32 2, !"air.arg_type_name", !"short", !"air.arg_name", !"offsets"}
!5 = !{i32 4, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}
!6 = !{i32 1, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}
!7 = !{i32 2, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}
!8 = !{i32 3, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}

!10 = !{ptr @words, !{}, !{!11, !14, !7}}
!11 = !{i32 0, !"air.buffer", !"air.buffer_size", i32 48, !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 2, !"air.struct_type_info", !12, !"air.arg_type_size", i32 48, !"air.arg_type_align_size", i32 16, !"air.arg_type_name", !"Params", !"air.arg_name", !"p"}
!12 = !{i32 0, i32 1, i32 0, !"bool", !"flag", i32 2, i32 2, i32 0, !"half", !"small", i32 4, i32 4, i32 2, !"int", !"pair", i32 16, i32 16, i32 0, !"float3", !"point", !"air.struct_type_info", !13, i32 32, i32 8, i32 0, !"Inner", !"inner"}
!13 = !{i32 0, i32 8, i32 0, !"ulong", !"big"}
!14 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_size", i32 4, !"air.arg_type_name", !"uint", !"air.arg_name", !"out"}

!20 = !{ptr @follow, !{}, !{!21, !6}}
!21 = !{i32 0, !"air.indirect_buffer", !"air.buffer_size", i32 24, !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 2, !"air.struct_type_info", !22, !"air.arg_type_size", i32 24, !"air.arg_type_align_size", i32 8, !"air.arg_type_name", !"Links", !"air.arg_name", !"links"}
!22 = !{i32 0, i32 8, i32 0, !"float", !"from", !"air.indirect_argument", !1, i32 8, i32 8, i32 0, !"float", !"to", !"air.indirect_argument", !2, i32 16, i32 8, i32 0, !"Bias", !"inner", !"air.indirect_argument", !23}
!23 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read", !"air.address_space", i32 1, !"air.struct_type_info", !24, !"air.arg_type_size", i32 4, !"air.arg_type_align_size", i32 4, !"air.arg_type_name", !"Bias", !"air.arg_name", !"inner"}
!24 = !{i32 0, i32 4, i32 0, !"float", !"bias"}

!30 = !{ptr @wild, !{}, !{!31}}
!31 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_size", i32 8, !"air.arg_type_name", !"ulong", !"air.arg_name", !"numbers"}

!40 = !{ptr @reverse, !{}, !{!41, !42, !43, !8, !44, !45}}
!41 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"values"}
!42 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.address_space", i32 3, !"air.arg_type_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"tile"}
!43 = !{i32 2, !"air.function_constant", !92, !"air.buffer", !"air.buffer_size", i32 4, !"air.location_index", i32 1, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"bias"}
!44 = !{i32 4, !"air.thread_position_in_threadgroup", !"air.arg_type_name", !"uint", !"air.arg_name", !"t"}
!45 = !{i32 5, !"air.threads_per_threadgroup", !"air.arg_type_name", !"uint", !"air.arg_name", !"n"}

!50 = !{ptr @enlarge, !{}, !{!51, !52, !53, !54}}
!51 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"source"}
!52 = !{i32 1, !"air.sampler", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"sampler", !"air.arg_name", !"filter"}
!53 = !{i32 2, !"air.texture", !"air.location_index", i32 1, i32 1, !"air.write", !"air.arg_type_name", !"texture2d<float, write>", !"air.arg_name", !"target"}
!54 = !{i32 3, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint2", !"air.arg_name", !"at"}

!60 = !{ptr @total, !{}, !{!61, !2, !7}}
!61 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 1, !"air.arg_type_size", i32 16, !"air.arg_type_name", !"float3", !"air.arg_name", !"points"}

!70 = !{ptr @place, !{!71, !72}, !{!73, !74, !75}}
!71 = !{!"air.position", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!72 = !{!"air.vertex_output", !"user(color)", !"air.arg_type_name", !"float4", !"air.arg_name", !"color"}
!73 = !{i32 0, !"air.vertex_input", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"float3", !"air.arg_name", !"at"}
!74 = !{i32 1, !"air.vertex_input", !"air.location_index", i32 1, i32 1, !"air.arg_type_name", !"float4", !"air.arg_name", !"color"}
!75 = !{i32 2, !"air.buffer", !"air.buffer_size", i32 16, !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_size", i32 16, !"air.arg_type_name", !"float3", !"air.arg_name", !"shift"}

!80 = !{ptr @paint, !{!81}, !{!82, !83}}
!81 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4"}
!82 = !{i32 0, !"air.fragment_input", !"user(color)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float4", !"air.arg_name", !"color"}
!83 = !{i32 1, !"air.buffer", !"air.buffer_size", i32 16, !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_size", i32 16, !"air.arg_type_name", !"float4", !"air.arg_name", !"tint"}

!90 = !{ptr addrspace(2) @given, !"bool", !"has_bias", i32 0, i1 true}
!91 = !{ptr addrspace(2) @step, !"float", !"step", i32 1, i1 true}
!92 = !{ptr addrspace(2) @on, !"bool", !"has_bias"}
