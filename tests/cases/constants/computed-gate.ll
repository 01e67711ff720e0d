; A gate that an initialiser computes with library functions is still decided.
; RUN: run --grid 1 --threadgroup 1 --constant count=9 --buffer 0=u32:1 --print 0:u32
; CHECK: 4
; RUN: translate --constant count=-3 --emit-meta -
; CHECK: "given"
; CHECK-NOT: "extra"

@count.MTL_FC_INIT_0_i = internal addrspace(2) externally_initialized constant i32 undef, section "air.fc_initializer"
@used = internal addrspace(2) global i32 undef
@on = internal addrspace(2) global i8 undef
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @initialise, ptr null }]

define internal void @initialise() {
  %count = load i32, ptr addrspace(2) @count.MTL_FC_INIT_0_i
  %used = call i32 @air.clamp.s.i32(i32 %count, i32 0, i32 4)
  store i32 %used, ptr addrspace(2) @used
  %any = call i1 @air.convert.u.i1.s.i32(i32 %used)
  %on = zext i1 %any to i8
  store i8 %on, ptr addrspace(2) @on
  ret void
}

define void @k(ptr addrspace(1) %extra) {
  %used = load i32, ptr addrspace(2) @used
  store i32 %used, ptr addrspace(1) %extra
  ret void
}

declare i32 @air.clamp.s.i32(i32, i32, i32)
declare i1 @air.convert.u.i1.s.i32(i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.function_constant", !21, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"extra"}
!air.function_constants = !{!20}
!20 = !{ptr addrspace(2) @count.MTL_FC_INIT_0_i, !"int", !"count", i32 0, i1 true}
!21 = !{ptr addrspace(2) @on, !"bool", !"on"}
