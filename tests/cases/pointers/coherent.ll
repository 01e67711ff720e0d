; Accesses through a `coherent` pointer are neither cached nor merged.
; RUN: run --grid 1 --threadgroup 1 --buffer data=u32:5,0 --print data:u32
; CHECK: 5 5
; RUN: translate
; CHECK: OpDecorate %data Coherent
; CHECK-COUNT-2: Volatile

define void @k(ptr addrspace(1) %data) {
  %value = call i32 @air.load.system_coherent.volatile.i32.p1i32(ptr addrspace(1) %data)
  %next = getelementptr i32, ptr addrspace(1) %data, i64 1
  call void @air.store.threadgroup_coherent.i32.p1i32(i32 %value, ptr addrspace(1) %next)
  ret void
}

declare i32 @air.load.system_coherent.volatile.i32.p1i32(ptr addrspace(1))
declare void @air.store.threadgroup_coherent.i32.p1i32(i32, ptr addrspace(1))

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
