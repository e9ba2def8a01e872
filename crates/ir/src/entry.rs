//! Entry points, and the modes that they run in.

use shadewright_base::{Span, Symbol};

use crate::keywords::keywords;
use crate::{FunctionId, GlobalId, Space, StructId, Value};

keywords! {
    /// Named by the usual file extensions.
    pub enum Stage {
        Vertex = "vert", TessControl = "tesc", TessEvaluation = "tese", Geometry = "geom", Fragment = "frag",
        Compute = "comp", Task = "task", Mesh = "mesh", RayGeneration = "rgen", Intersection = "rint", AnyHit = "rahit",
        ClosestHit = "rchit", Miss = "rmiss", Callable = "rcall",
    }
}

impl Stage {
    pub fn has_workgroups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }

    pub fn is_ray_tracing(self) -> bool {
        self >= Self::RayGeneration
    }

    /// As in "a vertex shader".
    pub fn description(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::TessControl => "tessellation control",
            Self::TessEvaluation => "tessellation evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
            Self::Task => "task",
            Self::Mesh => "mesh",
            Self::RayGeneration => "ray generation",
            Self::Intersection => "intersection",
            Self::AnyHit => "any-hit",
            Self::ClosestHit => "closest-hit",
            Self::Miss => "miss",
            Self::Callable => "callable",
        }
    }
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: Symbol,
    pub span: Span,
    pub stage: Stage,
    pub function: FunctionId,
    /// Its stage inputs and outputs, used or not, in order of declaration.
    pub variables: Vec<GlobalId>,
    pub modes: Modes,
    /// Each a `u32`: a constant, or an instruction of the prelude.
    pub workgroup_size: Option<[Value; 3]>,
    /// What a geometry shader takes, or what is tessellated.
    pub input_primitive: Option<Primitive>,
    pub output_primitive: Option<Primitive>,
    /// The size of the output patch, or the most vertices that a geometry or mesh shader emits.
    pub output_vertices: Option<u32>,
    pub output_primitives: Option<u32>,
    pub invocations: Option<u32>,
    /// The strides that the source states. Other buffers have the stride that their captures imply.
    pub feedback_strides: Vec<FeedbackStride>,
    /// The structs that a reader took apart into its inputs or outputs. The text form does not hold them.
    pub io_structs: Vec<(Space, StructId)>,
    /// Whether the linker has matched its variables with its neighbours', so that their order no longer counts.
    pub is_linked: bool,
}

impl EntryPoint {
    pub fn new(name: Symbol, span: Span, stage: Stage, function: FunctionId) -> Self {
        Self {
            name,
            span,
            stage,
            function,
            variables: Vec::new(),
            modes: Modes::empty(),
            workgroup_size: None,
            input_primitive: None,
            output_primitive: None,
            output_vertices: None,
            output_primitives: None,
            invocations: None,
            feedback_strides: Vec::new(),
            io_structs: Vec::new(),
            is_linked: false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct FeedbackStride {
    pub buffer: u32,
    pub stride: u32,
    pub span: Span,
}

keywords! {
    pub enum Primitive {
        Points = "points", Lines = "lines", LinesAdjacency = "lines_adjacency", Triangles = "triangles",
        TrianglesAdjacency = "triangles_adjacency", Quads = "quads", Isolines = "isolines", LineStrip = "line_strip",
        TriangleStrip = "triangle_strip",
    }
}

impl Primitive {
    pub fn vertices(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines | Self::Isolines | Self::LineStrip => 2,
            Self::Triangles | Self::TriangleStrip => 3,
            Self::LinesAdjacency | Self::Quads => 4,
            Self::TrianglesAdjacency => 6,
        }
    }
}

bitflags::bitflags! {
    /// What follows from the code, such as that depth is replaced, is not stated here.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modes: u32 {
        const EARLY_FRAGMENT_TESTS = 1 << 0;
        const POST_DEPTH_COVERAGE = 1 << 1;
        const DEPTH_GREATER = 1 << 2;
        const DEPTH_LESS = 1 << 3;
        const DEPTH_UNCHANGED = 1 << 4;
        const ORIGIN_LOWER_LEFT = 1 << 5;
        const PIXEL_CENTER_INTEGER = 1 << 6;
        const POINT_MODE = 1 << 7;
        const CLOCKWISE = 1 << 8;
        const COUNTERCLOCKWISE = 1 << 9;
        const EQUAL_SPACING = 1 << 10;
        const FRACTIONAL_EVEN_SPACING = 1 << 11;
        const FRACTIONAL_ODD_SPACING = 1 << 12;
        const PIXEL_INTERLOCK_ORDERED = 1 << 13;
        const PIXEL_INTERLOCK_UNORDERED = 1 << 14;
        const SAMPLE_INTERLOCK_ORDERED = 1 << 15;
        const SAMPLE_INTERLOCK_UNORDERED = 1 << 16;
        const SHADING_RATE_INTERLOCK_ORDERED = 1 << 17;
        const SHADING_RATE_INTERLOCK_UNORDERED = 1 << 18;
        const DERIVATIVE_GROUP_QUADS = 1 << 19;
        const DERIVATIVE_GROUP_LINEAR = 1 << 20;
        const QUAD_DERIVATIVES = 1 << 21;
        const FULL_QUADS = 1 << 22;
        const MAXIMAL_RECONVERGENCE = 1 << 23;
        const SUBGROUP_UNIFORM_CONTROL_FLOW = 1 << 24;
        const TRANSFORM_FEEDBACK = 1 << 25;
        /// Rays may be traced with the flags that skip triangles or boxes.
        const RAY_PRIMITIVE_CULLING = 1 << 26;
    }
}

impl Modes {
    pub const DERIVATIVE_GROUPS: Modes = Modes::DERIVATIVE_GROUP_QUADS.union(Modes::DERIVATIVE_GROUP_LINEAR);
    pub const DEPTHS: Modes = Modes::DEPTH_GREATER.union(Modes::DEPTH_LESS).union(Modes::DEPTH_UNCHANGED);
    pub const WINDINGS: Modes = Modes::CLOCKWISE.union(Modes::COUNTERCLOCKWISE);
    pub const SPACINGS: Modes =
        Modes::EQUAL_SPACING.union(Modes::FRACTIONAL_EVEN_SPACING).union(Modes::FRACTIONAL_ODD_SPACING);
    pub const INTERLOCKS: Modes = Modes::PIXEL_INTERLOCK_ORDERED
        .union(Modes::PIXEL_INTERLOCK_UNORDERED)
        .union(Modes::SAMPLE_INTERLOCK_ORDERED)
        .union(Modes::SAMPLE_INTERLOCK_UNORDERED)
        .union(Modes::SHADING_RATE_INTERLOCK_ORDERED)
        .union(Modes::SHADING_RATE_INTERLOCK_UNORDERED);
    /// All that is said of how a patch is divided.
    pub const TESSELLATION: Modes = Modes::POINT_MODE.union(Modes::WINDINGS).union(Modes::SPACINGS);
    /// An entry point has at most one mode of each.
    pub const CHOICES: [Modes; 5] =
        [Modes::DEPTHS, Modes::WINDINGS, Modes::SPACINGS, Modes::INTERLOCKS, Modes::DERIVATIVE_GROUPS];

    /// What their derivative groups need that a workgroup lacks. A size that can be specialized is the host's to get right.
    pub fn unmet_by(self, workgroup_size: [Option<u32>; 3]) -> Option<&'static str> {
        let [x, y, z] = workgroup_size.map(|size| size.unwrap_or(4) % 4);
        if self.contains(Modes::DERIVATIVE_GROUP_QUADS) && (x % 2 != 0 || y % 2 != 0) {
            Some("an even width and height")
        } else {
            (self.contains(Modes::DERIVATIVE_GROUP_LINEAR) && x * y * z % 4 != 0)
                .then_some("a multiple of 4 invocations")
        }
    }
}
