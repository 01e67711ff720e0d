; Hosts say "no mask" by binding the data in the mask's place too, and "no bias" by binding nothing.
; RUN: run --grid 1 --threadgroup 1 --buffer data=u32:1 --buffer mask=u32:10 --buffer bias=u32:100 --print data:u32
; CHECK: 111
; RUN: run --grid 1 --threadgroup 1 --same-buffer 1=0 --buffer data=u32:1 --buffer bias=u32:100 --print data:u32
; CHECK: 101
; RUN: run --grid 1 --threadgroup 1 --same-buffer 2=null --buffer data=u32:1 --buffer mask=u32:10 --print data:u32
; CHECK: 11
; RUN: translate --emit-meta -
; CHECK: "compared_buffers"
; CHECK: 0,
; CHECK: 1,
; CHECK: 2

define void @k(ptr addrspace(1) %data, ptr addrspace(1) %mask, ptr addrspace(1) %bias) {
entry:
  %value = load i32, ptr addrspace(1) %data
  %has.mask = icmp ne ptr addrspace(1) %mask, %data
  %m = load i32, ptr addrspace(1) %mask
  %term = select i1 %has.mask, i32 %m, i32 0
  %masked = add i32 %value, %term
  %has.bias = icmp ne ptr addrspace(1) %bias, null
  br i1 %has.bias, label %add, label %done
add:
  %b = load i32, ptr addrspace(1) %bias
  %biased = add i32 %masked, %b
  br label %done
done:
  %result = phi i32 [ %masked, %entry ], [ %biased, %add ]
  store i32 %result, ptr addrspace(1) %data
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"mask"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write", !"air.arg_name", !"bias"}
