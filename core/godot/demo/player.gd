extends GardarikiCharacter
## WASD, the mouse, Space, Shift, E to dash, C to crouch and V for another view.

const DEGREES_A_PIXEL := 0.12

@onready var camera: GardarikiCamera = $GardarikiCamera
@onready var figure: Node3D = $Figure


func _ready() -> void:
	look(0, -12)
	landed.connect(func(speed: float) -> void: camera.shake(maxf(speed - 12, 0) / 20))


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		turn(-event.relative.x * DEGREES_A_PIXEL, -event.relative.y * DEGREES_A_PIXEL)
	elif event is InputEventKey and event.pressed and event.physical_keycode == KEY_V:
		camera.rig = 1 - camera.rig


func _physics_process(_delta: float) -> void:
	var held := Input.is_physical_key_pressed
	var input := Vector2(_axis(KEY_A, KEY_D), _axis(KEY_W, KEY_S))
	input = camera.steer(input)
	walk(input, held.call(KEY_SPACE), held.call(KEY_C), held.call(KEY_SHIFT), held.call(KEY_E))
	figure.scale.y = 0.6 if is_crouched() else 1.0
	figure.visible = camera.get_fade() > 0.3
	if position.y < -20:
		position = Vector3.ZERO


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))
