; Two textures share a slot, and a function constant picks one. The other is null, and gives zeros.
; RUN: run --grid 1 --threadgroup 1 --constant wide=true --texture 0=r32float,3x1:f32:7 --buffer out=zeros:12 --print out:u32
; CHECK: 0 1 3
; RUN: run --grid 1 --threadgroup 1 --constant wide=false --texture 0=r32uint,2x1:u32:5 --buffer out=zeros:12 --print out:u32
; CHECK: 5 0 0

@wide.MTL_FC_INIT_0_b = internal addrspace(2) externally_initialized constant i8 undef, section "air.fc_initializer"
@yes = internal addrspace(2) global i8 undef
@no = internal addrspace(2) global i8 undef
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  %wide = load i8, ptr addrspace(2) @wide.MTL_FC_INIT_0_b
  %narrow = xor i8 %wide, 1
  store i8 %wide, ptr addrspace(2) @yes
  store i8 %narrow, ptr addrspace(2) @no
  ret void
}

define void @k(ptr addrspace(1) %words, ptr addrspace(1) %floats, ptr addrspace(1) %out) {
  %a = call <4 x i32> @air.read_texture_2d.u.v4i32(ptr addrspace(1) %words, <2 x i32> zeroinitializer, i32 0, i32 1)
  %a.r = extractelement <4 x i32> %a, i32 0
  store i32 %a.r, ptr addrspace(1) %out
  %null = call i1 @air.is_null_texture_2d(ptr addrspace(1) %words)
  %b = zext i1 %null to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %b, ptr addrspace(1) %out1, align 4
  %c = call i32 @air.get_width_texture_2d(ptr addrspace(1) %floats, i32 0)
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %c, ptr addrspace(1) %out2, align 4
  ret void
}

declare <4 x i32> @air.read_texture_2d.u.v4i32(ptr addrspace(1), <2 x i32>, i32, i32)
declare i1 @air.is_null_texture_2d(ptr addrspace(1))
declare i32 @air.get_width_texture_2d(ptr addrspace(1), i32)

!air.kernel = !{!5}
!0 = !{i32 0, !"air.function_constant", !90, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_name", !"texture2d<uint, read>", !"air.arg_name", !"words"}
!1 = !{i32 1, !"air.function_constant", !91, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_name", !"texture2d<float, read>", !"air.arg_name", !"floats"}
!2 = !{i32 2, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{}
!4 = !{!0, !1, !2}
!5 = !{ptr @k, !3, !4}
!air.function_constants = !{!92}
!90 = !{ptr addrspace(2) @no, !"bool", !"no"}
!91 = !{ptr addrspace(2) @yes, !"bool", !"yes"}
!92 = !{ptr addrspace(2) @wide.MTL_FC_INIT_0_b, !"bool", !"wide", i32 0, i1 true}
