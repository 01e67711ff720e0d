; Just under the limit of 4,000,000 instructions. It translates in 2 GiB, and the validator needs more.
; RUN: MEBIBYTES=2048 METAL2VULKAN_DEBUG= METAL2VULKAN_CALLS=inline translate -o %t/x.spv
; REFUSED: not enough memory to validate
define i32 @f0(i32 %x) {
 %f = bitcast i32 %x to float
 %a = call float @air.tan.f32(float %f)
 %b = bitcast float %a to i32
 ret i32 %b
}
define i32 @f1(i32 %x) {
 %a = call i32 @f0(i32 %x)
 %b = call i32 @f0(i32 %a)
 ret i32 %b
}
define i32 @f2(i32 %x) {
 %a = call i32 @f1(i32 %x)
 %b = call i32 @f1(i32 %a)
 ret i32 %b
}
define i32 @f3(i32 %x) {
 %a = call i32 @f2(i32 %x)
 %b = call i32 @f2(i32 %a)
 ret i32 %b
}
define i32 @f4(i32 %x) {
 %a = call i32 @f3(i32 %x)
 %b = call i32 @f3(i32 %a)
 ret i32 %b
}
define i32 @f5(i32 %x) {
 %a = call i32 @f4(i32 %x)
 %b = call i32 @f4(i32 %a)
 ret i32 %b
}
define i32 @f6(i32 %x) {
 %a = call i32 @f5(i32 %x)
 %b = call i32 @f5(i32 %a)
 ret i32 %b
}
define i32 @f7(i32 %x) {
 %a = call i32 @f6(i32 %x)
 %b = call i32 @f6(i32 %a)
 ret i32 %b
}
define i32 @f8(i32 %x) {
 %a = call i32 @f7(i32 %x)
 %b = call i32 @f7(i32 %a)
 ret i32 %b
}
define i32 @f9(i32 %x) {
 %a = call i32 @f8(i32 %x)
 %b = call i32 @f8(i32 %a)
 ret i32 %b
}
define i32 @f10(i32 %x) {
 %a = call i32 @f9(i32 %x)
 %b = call i32 @f9(i32 %a)
 ret i32 %b
}
define i32 @f11(i32 %x) {
 %a = call i32 @f10(i32 %x)
 %b = call i32 @f10(i32 %a)
 ret i32 %b
}
define i32 @f12(i32 %x) {
 %a = call i32 @f11(i32 %x)
 %b = call i32 @f11(i32 %a)
 ret i32 %b
}
define i32 @f13(i32 %x) {
 %a = call i32 @f12(i32 %x)
 %b = call i32 @f12(i32 %a)
 ret i32 %b
}
define i32 @f14(i32 %x) {
 %a = call i32 @f13(i32 %x)
 %b = call i32 @f13(i32 %a)
 ret i32 %b
}
define i32 @f15(i32 %x) {
 %a = call i32 @f14(i32 %x)
 %b = call i32 @f14(i32 %a)
 ret i32 %b
}
define void @k(ptr addrspace(1) %o, i32 %i) {
e:
 %x = load i32, ptr addrspace(1) %o
 %q = call i32 @f15(i32 %x)
 %r = call i32 @f12(i32 %q)
 store i32 %r, ptr addrspace(1) %o
 ret void
}
!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_name", !"uint", !"air.arg_name", !"o"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
declare float @air.tan.f32(float)

