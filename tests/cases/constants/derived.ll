; An initialiser derives what the kernel reads from a function constant, or from its absence.
; RUN: run --grid 1 --threadgroup 1 --constant size=5 --buffer out=zeros:4 --print out:u32
; RUN: run --grid 1 --threadgroup 1 --constant 0=5 --buffer out=zeros:4 --print out:u32
; CHECK: 15
; RUN: run --grid 1 --threadgroup 1 --buffer out=zeros:4 --print out:u32
; CHECK: 64
; RUN: translate --constant size=5
; CHECK: OpStore ... %uint_15
; RUN: translate --emit-meta -
; CHECK: "specialized"
; RUN: translate --constant size=five
; REFUSED: five

@size.MTL_FC_INIT_0_j = internal addrspace(2) externally_initialized constant i32 undef, section "air.fc_initializer"
@derived = internal addrspace(2) global i32 undef
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @initialise, ptr null }]

define internal void @initialise() {
  %given = call i1 @air.is_function_constant_defined(ptr addrspace(2) @size.MTL_FC_INIT_0_j)
  %size = load i32, ptr addrspace(2) @size.MTL_FC_INIT_0_j
  %tripled = mul i32 %size, 3
  %value = select i1 %given, i32 %tripled, i32 64
  store i32 %value, ptr addrspace(2) @derived
  ret void
}

define void @k(ptr addrspace(1) %out) {
  %value = load i32, ptr addrspace(2) @derived
  store i32 %value, ptr addrspace(1) %out
  ret void
}

declare i1 @air.is_function_constant_defined(ptr addrspace(2))

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!air.function_constants = !{!20}
!20 = !{ptr addrspace(2) @size.MTL_FC_INIT_0_j, !"uint", !"size", i32 0, i1 true}
