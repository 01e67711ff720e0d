; Two arguments share a slot, and a constant enables one. The kernel loads from both, as real ones
; do: the disabled one gives zero and does not hide the other.
; EACH: pointers
; RUN: run --engine vulkan --grid 1 --threadgroup 1 --constant wide=true --buffer 0=u32:7 --buffer out=zeros:8 --print out:u32
; CHECK: 7 0
; RUN: run --engine vulkan --grid 1 --threadgroup 1 --constant wide=false --buffer 0=u32:7 --buffer out=zeros:8 --print out:u32
; RUN: run --engine vulkan --grid 1 --threadgroup 1 --buffer 0=u32:7 --buffer out=zeros:8 --print out:u32
; CHECK: 0 7
; RUN: translate --emit-meta -
; CHECK: "undefined"
; CHECK-NOT: "when_on"

@wide.MTL_FC_INIT_0_b = internal addrspace(2) externally_initialized constant i8 undef, section "air.fc_initializer"
@on = internal addrspace(2) global i8 undef
@off = internal addrspace(2) global i8 undef
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @initialise, ptr null }]

define internal void @initialise() {
  %value = load i8, ptr addrspace(2) @wide.MTL_FC_INIT_0_b
  %on = call i8 @air.normalize_function_constant_predicate.i8(i8 %value)
  store i8 %on, ptr addrspace(2) @on
  %off = xor i8 %on, 1
  store i8 %off, ptr addrspace(2) @off
  ret void
}

define void @k(ptr addrspace(1) %when_on, ptr addrspace(1) %when_off, ptr addrspace(1) %out) {
  %a = load i32, ptr addrspace(1) %when_on
  %b = load i32, ptr addrspace(1) %when_off
  store i32 %a, ptr addrspace(1) %out
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %b, ptr addrspace(1) %second
  ret void
}

declare i8 @air.normalize_function_constant_predicate.i8(i8)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.function_constant", !21, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"when_on"}
!2 = !{i32 1, !"air.function_constant", !22, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"when_off"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!air.function_constants = !{!20}
!20 = !{ptr addrspace(2) @wide.MTL_FC_INIT_0_b, !"bool", !"wide", i32 0, i1 true}
!21 = !{ptr addrspace(2) @on, !"bool", !"on"}
!22 = !{ptr addrspace(2) @off, !"bool", !"off"}
